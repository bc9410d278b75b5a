#include "report/words.hpp"

#include <cmath>

namespace afk {

std::string tally(const State& state) {
  std::map<TaskState, int> counts;
  for (const auto* task : listed_tasks(state)) ++counts[task->state];
  Strings parts;
  for (const auto& [which, count] : counts) parts.push_back(cat(count, ' ', name_of(which)));
  return parts.empty() ? "no tasks to do" : join(parts, ", ");
}

std::string describe_base(const Repository& repository) {
  return cat(repository.base_branch.empty() ? "HEAD" : repository.base_branch, " at ", short_commit(repository.base));
}

std::string describe_integration(const State& state) {
  const auto& [verdict, reason, coverage, doubts, clashes, gate] = state.session.integration;
  const auto* task = state.integration_task();
  std::string text;
  if (verdict != Verdict::none) {
    text = cat(name_of(verdict), " for ", coverage.included.size(), " of ",
               count_of(static_cast<std::size_t>(std::ranges::count_if(listed_tasks(state), &Task::is_whole)), "task"),
               " (", list_some(coverage.included, 20), ")\n  ", reason);
  } else if (reason.empty() && task != nullptr) {
    text = cat("no verdict yet; ", task->reason);
  } else {
    text = cat("none", reason.empty() ? "" : "; ", reason);
  }
  for (const auto& [id, why] : coverage.excluded) text += cat("\n  Left out: ", id, ' ', one_line(why, 600));
  for (const auto& doubt : doubts) text += cat("\n  Doubt: ", one_line(doubt, 600));
  for (const auto& clash : clashes) text += cat("\n  Clash: ", one_line(clash, 600));
  return text;
}

std::string dollars(double amount) {
  const auto cents = std::llround(amount * 100);
  return cat('$', cents / 100, '.', cents % 100 / 10, cents % 10);
}

std::string indent(std::string_view text, std::size_t margin) {
  std::string out;
  for (const auto line : lines_of(text)) out.append(margin, ' ').append(line).append("\n");
  return out;
}

std::string padded(std::string text, std::size_t width) {
  text.resize(std::max(width, text.size()), ' ');
  return text;
}

std::size_t id_width(const State& state) {
  std::size_t width = 0;
  for (const auto& task : state.tasks) width = std::max(width, task.is_listed() ? task.spec.id.size() : 0);
  return std::min<std::size_t>(width, 24);
}

std::string ends_at(const State& state) {
  return format_time(state.session.deadline, "%a %H:%M", state.charter.utc_offset);
}

std::string headline(const State& state, Time now) {
  const auto& session = state.session;
  auto text = cat("Session ", state.charter.id, ": ");
  if (session.status != SessionStatus::active) {
    text += cat(name_of(session.status), " after ", format_duration(session.updated - state.charter.created));
  } else if (session.ending) {
    text += "ending";
  } else {
    text += cat(session.paused ? "paused, " : "active, ", format_duration(session.deadline - now), " left (until ",
                ends_at(state), ')');
  }
  if (session.ending && session.ending != SessionStatus::completed)
    text += cat(" (", one_line(session.stop_reason), ')');
  text += state.charter.driver == Driver::agent ? "\n" : cat("\nTasks: ", tally(state), '\n');
  if (session.cost_usd > 0) {
    text += cat("Cost: ", dollars(session.cost_usd),
                session.caps.cost_usd > 0 ? " of " + dollars(session.caps.cost_usd) : "", ", ", session.tokens,
                session.caps.tokens > 0 ? cat(" of ", session.caps.tokens) : "", " tokens\n");
  }
  if (!session.hold.empty() && state.is_active()) text += cat("Nothing new starts: ", session.hold, '\n');
  if (!session.export_problem.empty()) {
    text += cat("Branches could not be written: ", session.export_problem, "\nThe work is safe in ",
                state.charter.repository.vault, '\n');
  }
  return text;
}

std::string describe_decisions(const State& state) {
  constexpr std::size_t most_shown = 20;
  Strings taken;
  for (const auto& entry : state.journal) {
    if (entry.kind == DecisionClass::checkpoint) continue;
    taken.push_back(cat(format_time(entry.at, "%H:%M  ", state.charter.utc_offset), spelling_of(entry.kind), "  ",
                        entry.task.empty() ? "" : entry.task + ": ", one_line(entry.title, 100), " -> ",
                        one_line(entry.outcome, 100)));
  }
  std::string text;
  if (!taken.empty()) {
    text += cat("\nDecisions: ", taken.size(), taken.size() > most_shown ? cat(", of which the last ", most_shown) : "",
                '\n');
    taken.erase(taken.begin(), taken.end() - static_cast<std::ptrdiff_t>(std::min(taken.size(), most_shown)));
    text += indent(join(taken, "\n"), 2);
  }
  std::string open;
  for (const auto& decision : state.decisions) {
    if (!decision.takes_an_answer()) continue;
    open +=
        cat("  ", decision.id, "  ", one_line(decision.title, 300), '\n', indent(one_line(decision.context, 300), 10));
    for (const auto& option : decision.options) open += indent(cat(option.letter, ": ", one_line(option.text)), 10);
    if (!decision.pick.empty()) open += indent(cat("Suggested: ", one_line(decision.pick)), 10);
  }
  return open.empty() ? text : cat(text, "\nQuestions for you (afkctl answer ID ANSWER)\n", open);
}

}  // namespace afk
