#include "engine/outlook.hpp"

#include <algorithm>

namespace afk {
namespace {

/// They start as soon as the base has passed.
std::int64_t count_unblocked(const State& state, const Board& board) {
  return std::ranges::count_if(board.graph.order, [&](std::size_t index) {
    const auto& task = state.tasks[index];
    return task.is_listed() && is_in_flight(task.state) && board.unmet[index] == 0;
  });
}

}  // namespace

Outlook outlook_of(const State& state, const Board& board) {
  Outlook outlook{.commit = state.charter.repository.base};
  if (state.session.ending || board.suspended || !state.session.hold.empty() || board.in_flight == 0) return outlook;

  auto agents = board.agents_at_work + std::ssize(board.for_agent);
  for (const auto& [id, effect] : state.pending) {
    if (!std::holds_alternative<RunAttempt>(effect)) continue;
    const auto& run = state.attempts.at(id);
    const bool is_the_bases = state.tasks[run.task].is_base();
    agents += is_the_bases ? count_unblocked(state, board) : std::ssize(board.graph.dependants[run.task]);
    if (run.kind == StageKind::agent) outlook.commit = run.start_commit;
  }
  if (!board.for_agent.empty()) outlook.commit = state.tasks[board.for_agent.begin()->second].work.commit;

  // When an agent ends, its gate and the next agent both start before its worktree can be cleaned.
  const bool has_agents = board.agents_at_work > 0;
  const auto wanted = static_cast<int>(std::min<std::int64_t>(agents, state.session.jobs + 1)) + (has_agents ? 1 : 0);
  // However many gates run, they leave the next agents theirs.
  outlook.spare_worktrees = std::max(wanted - board.agents_at_work - std::min(board.gates_at_work, 1), 0);
  outlook.spare_for_a_gate = has_agents && board.gates_at_work == 0;

  const auto* integration = state.integration_task();
  outlook.fresh_worktree = integration != nullptr && integration->runs.empty() && !integration->busy_with &&
                           (has_agents || board.in_flight > 1);
  return outlook;
}

}  // namespace afk
