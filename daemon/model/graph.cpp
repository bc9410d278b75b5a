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

Indexes neighbours(const std::vector<Task>& tasks, const std::vector<Indexes>& edges, std::size_t index) {
  std::set<std::size_t> seen;
  for (auto open = edges[index]; !open.empty();) {
    const auto next = open.back();
    open.pop_back();
    if (seen.insert(next).second && was_finished(tasks[next])) std::ranges::copy(edges[next], std::back_inserter(open));
  }
  return {seen.begin(), seen.end()};
}

Indexes foundations(const std::vector<Task>& tasks, const Graph& graph, std::size_t index) {
  auto found = neighbours(tasks, graph.blockers, index);
  std::erase_if(found, [&](std::size_t blocker) {
    return (tasks[blocker].spec.done || tasks[blocker].merged) && !tasks[blocker].is_outside();
  });
  return found;
}

}  // namespace afk
