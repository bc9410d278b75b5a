#include "report/session_text.hpp"

#include <ranges>

#include "report/dashboard.hpp"
#include "report/evidence.hpp"
#include "report/next_step.hpp"
#include "report/plan.hpp"
#include "report/planning.hpp"
#include "report/slot_use.hpp"
#include "report/words.hpp"

namespace afk {
namespace {

constexpr std::size_t state_width = 10;
constexpr std::size_t excerpt_lines = 12;

std::string task_heading(const Task& task, std::size_t width) {
  return cat(padded(task.spec.id, width), "  ", padded(cat(name_of(task.state)), state_width), "  ",
             one_line(task.spec.title, 70));
}

std::string facts(const Task& task) {
  Strings parts;
  if (!task.publication.url.empty()) parts.push_back(task.publication.url);
  for (const auto& branch : task.branches) {
    if (!branch.exported.empty()) parts.push_back(branch.name);
  }
  if (task.has_change()) parts.push_back(cat(count_of(task.work.files.count, "file"), " changed"));
  if (task.attempts > 1) parts.push_back(cat(task.attempts, " attempts"));
  if (task.cost_usd > 0) parts.push_back(dollars(task.cost_usd));
  const auto& problem = task.publication.problem;
  return cat(join(parts, ", "), problem.empty() ? "" : cat("\nNot published: ", one_line(problem, 600)));
}

/// The run that made the task's work as it is.
const Attempt* last_change(const State& state, const Task& task) {
  for (const auto& evidence : std::views::reverse(task.evidence)) {
    if (const auto& run = state.attempts.at(evidence.attempt); run.makes_change) return &run;
  }
  return nullptr;
}

/// What really ran, which a fallback can change; and for a failure, how to take over from it.
std::string agent_lines(const State& state, const Task& task) {
  const auto* run = last_change(state, task);
  if (run == nullptr) return "";
  const auto& usage = run->seen.usage;
  const auto fallback = fallback_agent(state.charter.settings);
  const bool fell_back = fallback && fallback->provider() == run->provider;
  auto text = usage.model.empty() && !fell_back
                  ? ""
                  : cat(run->stage, ": by ", fell_back ? "the fallback agent " : "", one_line(usage.model), '\n');
  if (task.state != TaskState::failed || task.branch().exported.empty()) return text;
  const auto folder = cat("../", replace_all(task.branch().name, "/", "-"));
  text += cat("Take over: git worktree add ", folder, ' ', task.branch().name, " && cd ", folder);
  return run->seen.reopen.empty() ? text : cat(text, " && ", run->seen.reopen);
}

/// The end of what the task's last failure printed.
std::string last_complaint(const State& state, const Task& task) {
  const auto newest_first = std::views::reverse(task.evidence);
  const auto failure = std::ranges::find(newest_first, false, &Evidence::passed);
  const auto& integration = state.session.integration;
  if (task.is_integration() ? integration.verdict != Verdict::red
                            : task.state != TaskState::failed || failure == newest_first.end())
    return "";
  if (!task.work.inspection.forbidden.empty()) return "";
  const auto& seen = state.attempts.at(task.is_integration() ? integration.gate : failure->attempt).seen;
  const auto lines = lines_of(trim(seen.excerpt.empty() ? seen.final_message : seen.excerpt));
  std::string text;
  for (const auto line : lines | std::views::drop(lines.size() - std::min(lines.size(), excerpt_lines))) {
    text += cat("| ", shorten(line, 160), '\n');
  }
  return text;
}

}  // namespace

std::string status_text(const State& state, Time now) {
  if (state.charter.driver == Driver::agent) return dashboard_text(state, std::nullopt, now);
  auto text = headline(state, now) + '\n';
  const auto width = id_width(state);
  for (const auto* task : listed_tasks(state)) {
    const auto attempt = state.attempts.find(task->busy_with.value_or(0));
    text +=
        cat(task_heading(*task, width), ": ", one_line(task->reason, 300),
            attempt == state.attempts.end() ? "" : cat(", for ", format_duration(now - attempt->second.started)), '\n');
  }
  return cat(text, "\nIntegration: ", describe_integration(state), '\n');
}

std::string report_text(const State& state, Time now) {
  if (state.charter.driver == Driver::agent) return dashboard_text(state, std::nullopt, now);
  auto text = cat(headline(state, now), "Base: ", describe_base(state.charter.repository), '\n');
  if (const auto use = describe_slot_use(state.session.slots); !use.empty()) text += cat("Slots: ", use, '\n');
  if (const auto* base = state.base_task(); base != nullptr && base->state == TaskState::failed) {
    text += indent(cat("It is red: ", one_line(base->reason, 1000), '\n', last_complaint(state, *base)), 2);
  }
  text += '\n';
  const auto width = id_width(state);
  for (const auto* task : listed_tasks(state)) {
    text += cat(task_heading(*task, width), '\n', indent(one_line(task->reason, 1000), width + 2),
                indent(facts(*task), width + 2), indent(evidence_text(state, *task), width + 2),
                indent(agent_lines(state, *task), width + 2), indent(last_complaint(state, *task), width + 2),
                indent(planning_text(state, *task), width + 2));
  }
  text += cat("\nIntegration: ", describe_integration(state), '\n');
  if (const auto* integration = state.integration_task()) {
    text += indent(facts(*integration), 2) + indent(evidence_text(state, *integration), 2) +
            indent(last_complaint(state, *integration), 2);
  }
  for (const auto& [id, run] : state.attempts) {
    if (run.seen.kept_at.empty()) continue;
    text += cat("\nWork for ", state.tasks[run.task].spec.id, " that could not be committed is in ", run.seen.kept_at,
                '\n');
  }
  if (const auto sequence = sequence_text(state); !sequence.empty()) text += '\n' + sequence;
  return cat(text, describe_decisions(state), '\n', next_step(state));
}

std::string opening_text(const State& state) {
  const auto& charter = state.charter;
  return cat("Session ", charter.id, ": ", count_of(listed_tasks(state).size(), "task"), " from ", charter.source,
             ", for at most ", format_duration(state.session.deadline - charter.created), " (until ", ends_at(state),
             ")\n", terms_text(charter), '\n');
}

}  // namespace afk
