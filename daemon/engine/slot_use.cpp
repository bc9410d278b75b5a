#include "engine/slot_use.hpp"

namespace afk {
namespace {

const char* what_idle_slots_wait_for(const State& state, const Board& board) {
  const auto& session = state.session;
  const auto gating = board.for_gate.size() + static_cast<std::size_t>(board.gates_at_work);
  const auto under_way = static_cast<std::size_t>(board.agents_at_work) + gating + board.at_the_forge.size();
  if (session.paused || !session.hold.empty()) return "a pause";
  if (const auto* base = state.base_task(); base != nullptr && is_in_flight(base->state)) return "the base's gate";
  if (board.in_flight == 0) return "the integration";
  if (!board.for_agent.empty()) return board.reserved_until ? "blockers' gates" : "the budget";
  if (!session.outages.empty()) return "the provider";
  if (!board.open_questions.empty()) return "your answers";
  if (!board.behind_scopes.empty()) return "overlapping scopes";
  if (board.in_flight <= under_way) return "the last tasks";
  if (gating > 0) return "blockers' gates";
  return board.at_the_forge.empty() ? "blockers" : "CI";
}

}  // namespace

void account_for_slots(Turn& turn) {
  auto& session = turn.state.session;
  const auto passed = turn.now - session.updated;
  if (turn.state.charter.driver == Driver::agent || passed <= 0ms) return;
  session.slots.busy += passed * turn.board.agents_at_work;
  if (const int idle = session.jobs - turn.board.agents_at_work; idle > 0)
    session.slots.idle[what_idle_slots_wait_for(turn.state, turn.board)] += passed * idle;
}

}  // namespace afk
