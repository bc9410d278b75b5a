#include "model/yield.hpp"

namespace afk {

std::map<std::string, int> concluded_tasks(const State& state) {
  std::map<std::string, int> of_slices;
  for (const auto& task : state.tasks) {
    if (!task.is_slice()) continue;
    auto& most = of_slices[task.spec.parent];
    // One that failed was followed by another, if its parent was delivered.
    most = std::max(most, task.attempts + (task.state == TaskState::failed ? 1 : 0));
  }
  std::map<std::string, int> concluded;
  for (const auto* task : listed_tasks(state)) {
    const auto attempts = task->attempts + of_slices[task->spec.id];
    if (task->is_whole() && task->delivered_by.empty() && attempts > 0 &&
        (is_delivered(task->state) || task->state == TaskState::failed))
      concluded[task->spec.id] = attempts;
  }
  return concluded;
}

Yield yield_of(const State& state) {
  Yield yield;
  const auto attempts = concluded_tasks(state);
  for (const auto* task : listed_tasks(state)) {
    if (task->is_slice()) continue;
    ++yield.tasks;
    if (is_delivered(task->state)) ++yield.delivered;
    if (!attempts.contains(task->spec.id)) continue;
    ++yield.concluded;
    if (is_delivered(task->state) && attempts.at(task->spec.id) == 1) ++yield.at_first_attempt;
  }
  return yield;
}

}  // namespace afk
