#include "report/glance.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <ranges>

#include "proof/secrets.hpp"
#include "report/words.hpp"

namespace afk {
namespace {

/// More than any terminal has room for.
constexpr std::size_t most_panel_rows = 150;

/// An agent says what it cost only when it ends. Until then its tokens are priced like the session's earlier ones.
std::string cost_so_far(const Session& session, const Task& task, const Usage& running) {
  if (running.unpriced_weight == 0)
    return task.cost_usd + running.cost_usd > 0 ? dollars(task.cost_usd + running.cost_usd) : "";
  if (session.cost_usd == 0 || session.weight == 0)
    return round_count(running.input_tokens + running.output_tokens) + "tok";
  return '~' + dollars(task.cost_usd + running.cost_usd + running.unpriced_weight * session.cost_usd / session.weight);
}

/// Which rows stay when not all fit.
constexpr std::array<std::string_view, 6> tones_by_rank{"busy", "held", "bad", "doubt", "idle", "good"};

std::size_t panel_rank(TaskState state) {
  return static_cast<std::size_t>(std::ranges::find(tones_by_rank, tone_of(state)) - tones_by_rank.begin());
}

/// One for each of `chosen`, which is sorted.
std::vector<TaskGlance> glance_at_some(const State& state, const std::vector<std::size_t>& chosen,
                                       const Activities& activities, Time now) {
  std::vector<TaskGlance> glances;
  glances.reserve(chosen.size());
  for (const auto index : chosen) {
    const auto& task = state.tasks[index];
    glances.push_back({cat(name_of(task.state)), one_line(task.reason, 300), {}, cost_so_far(state.session, task, {})});
  }
  for (const auto& [id, attempt] : state.attempts) {
    const auto place = std::ranges::lower_bound(chosen, attempt.task);
    if (place == chosen.end() || *place != attempt.task) continue;
    auto& glance = glances[static_cast<std::size_t>(place - chosen.begin())];
    const bool is_running = attempt.outcome == Outcome::running;
    glance.worked += std::max((is_running ? now : attempt.ended) - attempt.started, 0ms);
    if (!is_running || state.tasks[attempt.task].state != TaskState::running) continue;
    glance.stage = cat(attempt.stage_as_told(), attempt.number > 1 ? cat(" #", attempt.number) : "");
    if (const auto found = activities.find(id); found != activities.end()) {
      if (!found->second.action.empty()) glance.detail = found->second.action;
      if (!found->second.action.empty() && !attempt.machine.empty())
        glance.detail = cat("on ", attempt.machine, ": ", glance.detail);
      glance.cost = cost_so_far(state.session, state.tasks[attempt.task], found->second.usage);
    }
  }
  return glances;
}

}  // namespace

std::string latest_action(std::string_view end_of_log, StageKind kind) {
  const auto lines = lines_of(end_of_log);
  for (auto line : std::views::reverse(lines)) {
    if (trim(line).empty() || (kind == StageKind::agent && line.starts_with("  "))) continue;
    // A progress meter writes over its own line.
    line = trim(line);
    line.remove_prefix(line.rfind('\r') + 1);
    return one_line(without_secrets(printable(line.starts_with("> ") ? line.substr(2) : line)), 300);
  }
  return "";
}

std::string_view tone_of(TaskState state) {
  switch (state) {
    case TaskState::proven:
    case TaskState::unchanged:
      return "good";
    case TaskState::unproven:
    case TaskState::unfinished:
      return "doubt";
    case TaskState::failed:
      return "bad";
    case TaskState::running:
      return "busy";
    case TaskState::waiting:
    case TaskState::deferred:
      return "held";
    case TaskState::pending:
    case TaskState::blocked:
      break;
  }
  return "idle";
}

std::vector<TaskGlance> glance_at_tasks(const State& state, const Activities& activities, Time now) {
  std::vector<std::size_t> all(state.tasks.size());
  std::ranges::iota(all, std::size_t{0});
  return glance_at_some(state, all, activities, now);
}

std::string round_count(std::int64_t count) {
  if (count < 1000) return cat(count);
  if (count < 1'000'000) return cat(count / 1000, 'k');
  return cat(count / 1'000'000, '.', count / 100'000 % 10, 'M');
}

std::string budget_line(const State& state, Time now) {
  const auto& session = state.session;
  const auto& caps = session.caps;
  Strings parts{state.is_active()
                    ? cat(format_duration(std::max(session.deadline - now, 0ms)), " left (until ", ends_at(state), ')')
                    : cat(format_duration(session.updated - state.charter.created), " of ",
                          format_duration(session.deadline - state.charter.created))};
  if (session.cost_usd + caps.cost_usd > 0)
    parts.push_back(cat(dollars(session.cost_usd), caps.cost_usd > 0 ? " of " + dollars(caps.cost_usd) : ""));
  if (session.tokens + caps.tokens > 0)
    parts.push_back(
        cat(round_count(session.tokens), caps.tokens > 0 ? " of " + round_count(caps.tokens) : "", " tokens"));
  if (caps.weekly_percent > 0)
    parts.push_back(cat(format_number(session.allowance.used), " of ", format_number(caps.weekly_percent), "% weekly"));
  return join(parts, " · ");
}

Strings holdups(const State& state) {
  const auto& session = state.session;
  Strings lines;
  if (!session.export_problem.empty()) lines.push_back("Branches could not be written: " + session.export_problem);
  if (!state.is_active()) return lines;
  if (session.ending && session.ending != SessionStatus::completed) lines.push_back("Ending: " + session.stop_reason);
  if (session.paused) lines.emplace_back("Paused: no agent starts until afkctl resume. The clock runs on.");
  if (!session.hold.empty()) lines.push_back("Nothing new starts: " + session.hold);
  return lines;
}

std::vector<std::pair<std::string_view, std::size_t>> progress_parts(const State& state) {
  std::vector<std::pair<std::string_view, std::size_t>> parts{{"good", 0}, {"doubt", 0}, {"bad", 0},
                                                              {"held", 0}, {"busy", 0},  {"idle", 0}};
  for (const auto* task : listed_tasks(state))
    ++std::ranges::find(parts, tone_of(task->state), [](const auto& part) { return part.first; })->second;
  std::erase_if(parts, [](const auto& part) { return part.second == 0; });
  return parts;
}

Json panel_view(const State& state, const Activities& activities, Time now) {
  std::array<std::vector<std::size_t>, tones_by_rank.size()> by_rank;
  for (std::size_t index = 0; index < state.tasks.size(); ++index) {
    const auto& task = state.tasks[index];
    if (task.is_listed() ? !task.spec.done : panel_rank(task.state) <= panel_rank(TaskState::failed))
      by_rank.at(panel_rank(task.state)).push_back(index);
  }
  std::vector<std::size_t> shown;
  for (const auto& some : by_rank) shown.append_range(some);
  const auto more = shown.size() - std::min(shown.size(), most_panel_rows);
  shown.resize(shown.size() - more);
  std::ranges::sort(shown);

  const auto glances = glance_at_some(state, shown, activities, now);
  auto rows = Json::array();
  bool is_metered = false;
  for (std::size_t row = 0; row < shown.size(); ++row) {
    const auto& [task, glance] = std::tie(state.tasks[shown[row]], glances[row]);
    const auto tone = tone_of(task.state);
    is_metered = is_metered || !glance.cost.empty();
    rows.push_back({{"id", task.is_listed() ? task.spec.id : ""},
                    {"title", task.is_listed() ? one_line(task.spec.title)
                              : task.is_base() ? "The base"
                                               : "All together"},
                    {"tone", tone},
                    {"rank", panel_rank(task.state)},
                    {"stage", glance.stage},
                    {"detail", tone == "good" ? "" : glance.detail},
                    {"elapsed", glance.worked > 0ms ? format_duration(glance.worked) : ""},
                    {"cost", glance.cost}});
  }
  auto bar = Json::array();
  for (const auto& [tone, count] : progress_parts(state)) bar.push_back({{"tone", tone}, {"count", count}});
  auto alerts = holdups(state);
  for (const auto& decision : state.decisions) {
    if (decision.status == DecisionStatus::pending && alerts.size() < 4)
      alerts.push_back(cat("afkctl answer ", decision.id, " … ", one_line(decision.title)));
  }
  return {
      {"rows", std::move(rows)},
      {"more", more},
      {"metered", is_metered},
      {"bar", std::move(bar)},
      {"total", listed_tasks(state).size()},
      {"progress", state.charter.driver == Driver::agent ? count_of(state.journal.size(), "decision") : tally(state)},
      {"budget", budget_line(state, now)},
      {"alerts", alerts}};
}

}  // namespace afk
