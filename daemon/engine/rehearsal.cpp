#include "engine/rehearsal.hpp"

#include <algorithm>
#include <utility>

#include "engine/integration.hpp"
#include "engine/overlap.hpp"

namespace afk {
namespace {

/// VERIFY_LOCK=0 says nothing of a command that only the integration runs.
bool may_run_beside_gates(const Settings& settings) {
  return !settings.verify_lock && settings.integration_verify_cmd.empty();
}

bool only_the_last_gates_are_left(const Turn& turn) {
  const auto& board = turn.board;
  // With more, it would take the place of one of them.
  const bool has_room = std::cmp_less(board.in_flight, std::max(turn.state.session.jobs, 2));
  return board.in_flight > 0 && has_room && board.agents_at_work == 0 && board.for_agent.empty();
}

bool may_be_final(const Task& task) {
  return is_in_flight(task.state) && task.has_change() && task.findings.empty() && !task.assembly.errand &&
         !task.parked;
}

bool is_untried(const Task& integration) {
  const auto& assembly = integration.assembly;
  return !assembly.has_rehearsed && integration.runs.empty() && !integration.busy_with && integration.base.empty() &&
         assembly.good.ids.empty() && assembly.left_out.empty();
}

}  // namespace

Strings begin_rehearsal(Turn& turn) {
  const auto* integration = turn.state.integration_task();
  if (!turn.settings().eager || !may_run_beside_gates(turn.settings()) || !allows_overlap(turn.state.charter))
    return {};
  if (!turn.is_open() || turn.now >= last_call(turn.state) || !only_the_last_gates_are_left(turn)) return {};
  if (integration == nullptr || !is_untried(*integration)) return {};

  Strings ids;
  std::vector<Part> staked;
  for (const auto index : turn.board.graph.order) {
    const auto& task = turn.task(index);
    if (!task.is_whole() || task.spec.done) continue;
    if (is_in_flight(task.state) && !may_be_final(task)) return {};
    if (is_in_flight(task.state)) staked.push_back({task.spec.id, task.work.commit});
    if (is_in_flight(task.state) || is_delivered(task.state)) ids.push_back(task.spec.id);
  }
  // Without them it would be taken for the real one.
  if (staked.empty()) return {};
  auto& assembly = turn.edit(*turn.state.session.integration_at).assembly;
  assembly.has_rehearsed = true;
  assembly.rehearsing = std::move(staked);
  return ids;
}

void call_off_a_stale_rehearsal(Turn& turn) {
  const auto* integration = turn.state.integration_task();
  if (integration == nullptr || integration->assembly.rehearsing.empty()) return;
  const auto stands = [&](const Part& part) {
    const auto& task = turn.task(turn.board.graph.position.at(part.id));
    return task.work.commit == part.commit && (is_delivered(task.state) || may_be_final(task));
  };
  const bool is_in_the_way = turn.board.in_flight > 0 && turn.now >= last_call(turn.state);
  if (!is_in_the_way && std::ranges::all_of(integration->assembly.rehearsing, stands)) return;
  if (integration->busy_with) return turn.interrupt_attempt_of(*turn.state.session.integration_at);
  ends_a_rehearsal(turn);
}

bool ends_a_rehearsal(Turn& turn) {
  const auto index = *turn.state.session.integration_at;
  if (turn.task(index).assembly.rehearsing.empty()) return false;
  auto& task = turn.edit(index);
  task.assembly = {.has_rehearsed = true};
  task.base.clear();
  task.work = {};
  task.evidence.clear();
  task.doubts.clear();
  task.runs.clear();
  task.faults = 0;
  task.not_before = {};
  // Takes it out of the line for the gate.
  turn.to_advance.push_back(index);
  turn.set_state(index, TaskState::pending, "it runs when the tasks have ended");
  return true;
}

}  // namespace afk
