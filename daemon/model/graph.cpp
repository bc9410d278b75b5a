#include "model/graph.hpp"

#include <algorithm>
#include <queue>
#include <ranges>
#include <set>
#include <utility>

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

std::vector<std::pair<std::size_t, int>> Graph::add_last(const std::vector<Task>& tasks) {
  const auto last = order.emplace_back(tasks.size() - 1);
  position[tasks[last].spec.id] = last;
  blockers.emplace_back();
  dependants.emplace_back();
  wave.push_back(1);
  chain.push_back(tasks[last].weight);
  for (const auto& id : tasks[last].spec.blocked_by) {
    const auto blocker = blockers[last].emplace_back(position.at(id));
    dependants[blocker].push_back(last);
    wave[last] = std::max(wave[last], wave[blocker] + 1);
  }
  std::vector<std::pair<std::size_t, int>> grown;
  // By wave, so that a task is mostly reached once.
  for (std::set<std::pair<int, std::size_t>> open{{wave[last], last}}; !open.empty();) {
    const auto next = open.extract(std::prev(open.end())).value().second;
    for (const auto blocker : blockers[next]) {
      const auto through = chain[next] + (was_finished(tasks[blocker]) ? 0 : tasks[blocker].weight);
      if (through <= chain[blocker]) continue;
      grown.emplace_back(blocker, std::exchange(chain[blocker], through));
      open.emplace(wave[blocker], blocker);
    }
  }
  return grown;
}

Indexes neighbours(const std::vector<Task>& tasks, const std::vector<Indexes>& edges, std::size_t index) {
  std::set<std::size_t> seen;
  for (auto open = edges[index]; !open.empty();) {
    const auto next = open.back();
    open.pop_back();
    if (seen.insert(next).second && was_finished(tasks[next])) open.append_range(edges[next]);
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
