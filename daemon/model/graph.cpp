#include "model/graph.hpp"

#include <algorithm>
#include <queue>
#include <ranges>
#include <set>

namespace afk {

Graph::Graph(const std::vector<Task>& tasks)
    : blockers(tasks.size()), dependants(tasks.size()), wave(tasks.size()), chain(tasks.size()) {
  for (std::size_t i = 0; i < tasks.size(); ++i) position[tasks[i].spec.id] = i;

  Indexes unmet(tasks.size());
  std::priority_queue<std::size_t, Indexes, std::greater<>> free;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    for (const auto& id : tasks[i].spec.blocked_by) {
      blockers[i].push_back(position.at(id));
      dependants[position.at(id)].push_back(i);
    }
    unmet[i] = blockers[i].size();
    if (unmet[i] == 0) free.push(i);
  }

  const auto weight = [&](std::size_t i) { return was_finished(tasks[i]) ? 0 : 1; };
  while (!free.empty()) {
    const auto i = order.emplace_back(free.top());
    free.pop();
    wave[i] += weight(i);
    for (const auto dependant : dependants[i]) {
      wave[dependant] = std::max(wave[dependant], wave[i]);
      if (--unmet[dependant] == 0) free.push(dependant);
    }
  }
  for (const auto i : std::views::reverse(order)) {
    chain[i] += weight(i) * tasks[i].weight;
    for (const auto blocker : blockers[i]) chain[blocker] = std::max(chain[blocker], chain[i]);
  }
}

Indexes foundations(const std::vector<Task>& tasks, const Graph& graph, std::size_t index) {
  Indexes found;
  std::set<std::size_t> seen;
  for (auto open = graph.blockers[index]; !open.empty();) {
    const auto blocker = open.back();
    open.pop_back();
    if (!seen.insert(blocker).second) continue;
    const auto& task = tasks[blocker];
    if ((!task.spec.done && !task.merged) || task.is_outside()) found.push_back(blocker);
    if (was_finished(task)) std::ranges::copy(graph.blockers[blocker], std::back_inserter(open));
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace afk
