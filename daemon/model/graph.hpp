#pragma once

#include <unordered_map>
#include <vector>

#include "model/task.hpp"

namespace afk {

using Indexes = std::vector<std::size_t>;

/// Who waits for whom, by position in a list of tasks that has no cycle.
///
/// A task that was finished before the session still passes its blockers on, so that in "a, b (done), c" c follows a.
struct Graph {
  explicit Graph(const std::vector<Task>& tasks);
  /// Takes in the last of the tasks, which is yet to do. Returns those whose chain has grown, each with what it was.
  std::vector<std::pair<std::size_t, int>> add_last(const std::vector<Task>& tasks);

  std::unordered_map<std::string, std::size_t> position;
  std::vector<Indexes> blockers;
  std::vector<Indexes> dependants;
  /// Blockers before their dependants, and otherwise as listed.
  Indexes order;
  /// From 1; a finished task has the wave of its latest blocker, or 0.
  std::vector<int> wave;
  /// The weight of the tasks still to do on the heaviest chain that starts here.
  std::vector<int> chain;
};

/// Those one edge away, and those behind any of them that were finished earlier, in the list's order.
Indexes neighbours(const std::vector<Task>& tasks, const std::vector<Indexes>& edges, std::size_t index);

/// The tasks whose commits this one starts from: its blockers, and those behind any that were finished earlier.
Indexes foundations(const std::vector<Task>& tasks, const Graph& graph, std::size_t index);

/// Ticked in the list, or delivered by an earlier session.
inline bool was_finished(const Task& task) { return task.spec.done || !task.delivered_by.empty(); }

}  // namespace afk
