#include "report/forecast.hpp"

#include <algorithm>
#include <set>

#include "model/graph.hpp"
#include "model/yield.hpp"
#include "report/glance.hpp"
#include "report/words.hpp"

namespace afk {
namespace {

std::string manner_of(const Charter& charter) {
  const auto& settings = charter.settings;
  return join({settings.agent, settings.agent_cmd, settings.model, settings.effort, charter.pipeline.name}, "\n");
}

template <class Amount>
Amount mean_of(const std::vector<Effort>& efforts, Amount Effort::* part) {
  Amount sum{};
  for (const auto& effort : efforts) sum += effort.*part;
  return sum / static_cast<int>(efforts.size());
}

/// What nine in ten stayed within, and at least the mean.
template <class Amount>
Amount high_of(std::vector<Effort> efforts, Amount Effort::* part) {
  std::ranges::sort(efforts, {}, part);
  return std::max(efforts[(efforts.size() * 9 + 9) / 10 - 1].*part, mean_of(efforts, part));
}

struct Finish {
  std::size_t task = 0;
  Duration at{};
};

/// When each task would end, first first, if all took the same. As in a night, the longest chain goes first, only
/// agents hold slots, and gates may take turns.
std::vector<Finish> rehearse(const State& plan, const Graph& graph, Duration agents, Duration gates) {
  const auto is_to_do = [&](std::size_t index) {
    return plan.tasks[index].is_listed() && !was_finished(plan.tasks[index]);
  };
  std::vector<std::size_t> unmet(plan.tasks.size());
  std::vector<Duration> ready_at(plan.tasks.size());
  // The first by when they are ready, and the second, which could start when the next slot is free, by urgency.
  std::set<std::tuple<bool, Duration, int, std::size_t>> upcoming;
  std::set<std::pair<int, std::size_t>> queued;
  const auto line_up = [&](std::size_t index) {
    upcoming.emplace(is_to_do(index), ready_at[index], -graph.chain[index], index);
  };
  std::vector<Finish> finishes;
  std::multiset<Duration> slots;
  for (int slot = 0; slot < plan.charter.settings.jobs; ++slot) slots.insert(0ms);
  for (const auto index : graph.order) {
    if ((unmet[index] = graph.blockers[index].size()) == 0) line_up(index);
  }
  const auto take_next = [&] {
    while (!upcoming.empty()) {
      const auto [needs_a_slot, at, urgency, index] = *upcoming.begin();
      const bool is_later = at > *slots.begin();
      if (needs_a_slot && is_later && !queued.empty()) break;
      upcoming.erase(upcoming.begin());
      if (!needs_a_slot || is_later) return index;
      queued.emplace(urgency, index);
    }
    return queued.extract(queued.begin()).value().second;
  };
  for (Duration gate_free{}; !upcoming.empty() || !queued.empty();) {
    const auto index = take_next();
    auto end = ready_at[index];
    if (is_to_do(index)) {
      end = std::max(end, *slots.begin()) + agents;
      slots.erase(slots.begin());
      slots.insert(end);
      gate_free = end = std::max(end, plan.charter.settings.verify_lock ? gate_free : end) + gates;
      finishes.push_back({index, end});
    }
    for (const auto dependant : graph.dependants[index]) {
      ready_at[dependant] = std::max(ready_at[dependant], end);
      if (--unmet[dependant] == 0) line_up(dependant);
    }
  }
  std::ranges::stable_sort(finishes, {}, &Finish::at);
  return finishes;
}

}  // namespace

Experience::Experience(const State& state) : project(state.charter.project), manner(manner_of(state.charter)) {
  const auto concluded = concluded_tasks(state);
  std::map<std::string, Effort> efforts;
  const auto effort_of = [&](const Task& task) {
    const auto& whole = task.is_slice() ? task.spec.parent : task.spec.id;
    return concluded.contains(whole) ? &efforts[whole] : nullptr;
  };
  for (const auto& task : state.tasks) {
    if (auto* effort = effort_of(task)) effort->cost_usd += task.cost_usd;
  }
  for (const auto& [id, attempt] : state.attempts) {
    if (attempt.outcome == Outcome::running) continue;
    const auto& task = state.tasks[attempt.task];
    const auto took = std::max(attempt.ended - attempt.started, 0ms);
    if (!task.is_listed()) overhead += took;
    auto* effort = effort_of(task);
    if (effort == nullptr) continue;
    (attempt.kind == StageKind::agent ? effort->agents : effort->gates) += took;
    effort->tokens += attempt.seen.usage.input_tokens + attempt.seen.usage.output_tokens;
  }
  for (const auto& [id, effort] : efforts) tasks.push_back(effort);
}

std::optional<Forecast> forecast_for(const State& plan, const std::vector<Experience>& earlier) {
  const auto manner = manner_of(plan.charter);
  const auto likeness = [&](const Experience& other) {
    return std::tuple(!other.tasks.empty(), other.manner == manner, other.project == plan.charter.project);
  };
  const auto best = std::ranges::max_element(earlier, {}, likeness);
  if (best == earlier.end() || best->tasks.empty()) return std::nullopt;

  Forecast forecast{.is_of_this_project = best->project == plan.charter.project,
                    .is_of_this_manner = best->manner == manner};
  std::vector<Effort> efforts;
  Duration overhead{};
  for (const auto& other : earlier) {
    if (likeness(other) != likeness(*best)) continue;
    ++forecast.sessions;
    overhead += other.overhead;
    efforts.append_range(other.tasks);
  }
  overhead /= static_cast<int>(forecast.sessions);
  forecast.samples = efforts.size();

  const Graph graph(plan.tasks);
  const auto finishes = rehearse(plan, graph, mean_of(efforts, &Effort::agents), mean_of(efforts, &Effort::gates));
  if (finishes.empty()) return forecast;
  forecast.time = overhead + finishes.back().at;
  forecast.slow_time =
      overhead + rehearse(plan, graph, high_of(efforts, &Effort::agents), high_of(efforts, &Effort::gates)).back().at;
  forecast.high_cost_usd = high_of(efforts, &Effort::cost_usd) * static_cast<double>(finishes.size());

  const auto& settings = plan.charter.settings;
  const auto budget = plan.session.deadline - plan.charter.created;
  const auto cost = mean_of(efforts, &Effort::cost_usd);
  const auto tokens = mean_of(efforts, &Effort::tokens);
  std::map<std::string, Strings> beyond;
  for (const auto& [index, at] : finishes) {
    const auto& id = plan.tasks[index].spec.id;
    forecast.cost_usd += cost;
    forecast.tokens += tokens;
    if (overhead + at > budget) beyond[format_duration(budget)].push_back(id);
    if (settings.max_cost > 0 && forecast.cost_usd > settings.max_cost + 1e-9)
      beyond[dollars(settings.max_cost)].push_back(id);
    if (settings.max_task_cost > 0 && cost > settings.max_task_cost + 1e-9)
      beyond[dollars(settings.max_task_cost) + " a task"].push_back(id);
    if (settings.max_tokens > 0 && static_cast<double>(forecast.tokens) > settings.max_tokens)
      beyond[round_count(static_cast<std::int64_t>(settings.max_tokens)) + " tokens"].push_back(id);
  }
  forecast.beyond.assign_range(beyond);
  if (settings.max_cost > 0 && cost <= 0) forecast.unjudged.emplace_back("MAX_COST");
  if (settings.max_task_cost > 0 && cost <= 0) forecast.unjudged.emplace_back("MAX_TASK_COST");
  if (settings.max_tokens > 0 && tokens == 0) forecast.unjudged.emplace_back("MAX_TOKENS");
  if (settings.max_weekly > 0) forecast.unjudged.emplace_back("MAX_WEEKLY");
  return forecast;
}

std::string forecast_text(const std::optional<Forecast>& forecast) {
  if (!forecast) return "\nNo forecast: no earlier session has taken a task to its end.\n";
  if (forecast->time == 0ms) return "";
  auto text =
      cat("\nForecast, from ", count_of(forecast->samples, "task"), " in ",
          count_of(forecast->sessions, "earlier session"), forecast->is_of_this_project ? "" : " of other projects",
          forecast->is_of_this_manner ? "" : ", with another agent, model or pipeline", "\n  Time  about ",
          format_duration(forecast->time), "; ", format_duration(forecast->slow_time),
          " if every task is a slow one\n  Cost  ",
          forecast->cost_usd > 0 ? cat("about ", dollars(forecast->cost_usd), "; ", dollars(forecast->high_cost_usd),
                                       " if every task is a dear one")
                                 : "unknown: those sessions' agents reported none",
          '\n');
  for (const auto& [limit, ids] : forecast->beyond)
    text += cat("  Would not fit in ", limit, ": ", list_some(ids, 12), '\n');
  if (forecast->beyond.empty())
    text += forecast->unjudged.empty() ? "  At the usual pace it fits the budget.\n"
                                       : "  At the usual pace the time fits.\n";
  if (!forecast->unjudged.empty()) text += cat("  No figures to judge by: ", join(forecast->unjudged, ", "), '\n');
  return text;
}

Json forecast_json(const std::optional<Forecast>& forecast) {
  if (!forecast) return nullptr;
  auto beyond = Json::array();
  for (const auto& [limit, ids] : forecast->beyond) beyond.push_back({{"limit", limit}, {"tasks", ids}});
  return {{"samples", forecast->samples},
          {"sameProject", forecast->is_of_this_project},
          {"sameAgent", forecast->is_of_this_manner},
          {"durationMs", forecast->time.count()},
          {"slowDurationMs", forecast->slow_time.count()},
          {"costUsd", forecast->cost_usd},
          {"highCostUsd", forecast->high_cost_usd},
          {"tokens", forecast->tokens},
          {"wouldNotFit", std::move(beyond)},
          {"unjudgedCaps", forecast->unjudged}};
}

}  // namespace afk
