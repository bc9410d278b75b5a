#include "engine/reservation.hpp"

#include <algorithm>
#include <ranges>

#include "engine/overlap.hpp"
#include "engine/stages.hpp"

namespace afk {
namespace {

bool is_yet_to_start(const Task& task) {
  return task.is_listed() && is_in_flight(task.state) && task.runs.empty() && !task.busy_with && task.borrowed.empty();
}

/// Whether a chain of this weight takes as long as an even share of all that is yet to start.
bool decides_the_end(const Turn& turn, int chain) {
  auto room = std::int64_t{chain} * turn.state.session.jobs;
  for (const auto& task : std::views::reverse(turn.state.tasks)) {
    if (is_yet_to_start(task) && (room -= task.weight) < 0) return false;
  }
  return true;
}

bool keeps_a_slot(const Turn& turn, std::size_t blocker) {
  const auto& task = turn.task(blocker);
  const auto& graph = turn.board.graph;
  int chain = 0;
  for (const auto dependant : graph.dependants[blocker]) {
    if (turn.board.unmet[dependant] == 1 && is_yet_to_start(turn.task(dependant)))
      chain = std::max(chain, graph.chain[dependant]);
  }
  if (chain <= -turn.board.for_agent.begin()->first || turn.state.session.longest_gate >= task.agent_time) return false;
  const auto* stage = next_stage(turn.state, task);
  return stage != nullptr && stage->is_projects_gate() && decides_the_end(turn, chain);
}

}  // namespace

std::vector<Time> reservations(const Turn& turn, int gates_to_come) {
  std::vector<Time> ends;
  if (turn.state.session.jobs == 1 || !allows_overlap(turn.state.charter)) return ends;
  const auto consider = [&](std::size_t blocker, Time since) {
    // By then another task could have come and gone.
    const auto end = since + turn.task(blocker).agent_time;
    if (end > turn.now && keeps_a_slot(turn, blocker)) ends.push_back(end);
  };
  for (const auto& [id, effect] : turn.state.pending) {
    if (!std::holds_alternative<RunAttempt>(effect)) continue;
    if (const auto& run = turn.state.attempts.at(id); run.kind == StageKind::gate) consider(run.task, run.started);
  }
  for (const auto& [urgency, index] : turn.board.for_gate | std::views::take(std::max(gates_to_come, 0)))
    consider(index, turn.now);
  return ends;
}

}  // namespace afk
