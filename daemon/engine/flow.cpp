#include "engine/flow.hpp"

#include <algorithm>

#include "engine/exports.hpp"
#include "engine/integration.hpp"
#include "engine/questions.hpp"
#include "engine/stages.hpp"

namespace afk {
namespace {

constexpr int most_faults = 3;

void set_base(Turn& turn, std::size_t index, const std::string& commit) {
  auto& task = turn.edit(index);
  task.base = commit;
  task.work = {.commit = commit};
  if (task.saved_work && task.saved_base == commit) {
    task.work = *task.saved_work;
    want_branch(turn, index, task.work.commit);
  }
  task.saved_work.reset();
}

void find_base(Turn& turn, std::size_t index) {
  const auto under = foundations(turn.state.tasks, turn.board.graph, index);
  if (under.empty()) {
    set_base(turn, index, turn.state.charter.repository.base);
  } else if (under.size() == 1 && !was_finished(turn.task(under[0]))) {
    set_base(turn, index, turn.task(under[0]).work.commit);
  } else {
    Combine combine{.task = index};
    for (const auto blocker : under)
      combine.parts.push_back({turn.task(blocker).spec.id, turn.task(blocker).work.commit});
    turn.edit(index).busy_with = turn.start(std::move(combine));
    turn.set_state(index, TaskState::pending, "merging its blockers");
  }
}

void deliver(Turn& turn, std::size_t index) {
  const auto& charter = turn.state.charter;
  auto& task = turn.edit(index);
  task.doubts.clear();
  for (const auto& stage : stages_of(charter, task)) {
    if (const auto& doubt = fresh_evidence(charter, task, stage)->doubt; !doubt.empty()) task.doubts.push_back(doubt);
  }
  for (const auto blocker : foundations(turn.state.tasks, turn.board.graph, index)) {
    if (turn.task(blocker).state != TaskState::unproven) continue;
    task.doubts.push_back(cat("it builds on ", turn.task(blocker).spec.id, ", which is unproven"));
  }
  const auto passed = cat(quote_commands(gate_commands(charter.settings, task.spec)), " passed on a clean checkout of ",
                          short_commit(task.work.commit));
  if (!task.doubts.empty()) {
    settle(turn, index, TaskState::unproven, cat(passed, ", but ", join(task.doubts, "; ")));
  } else if (task.has_change() || task.is_integration()) {
    settle(turn, index, TaskState::proven, passed);
  } else {
    settle(turn, index, TaskState::unchanged, cat("the agent found it already done, and ", passed));
  }
}

void release_dependants(Turn& turn, std::size_t index) {
  for (Indexes open{index}; !open.empty();) {
    const auto blocker = open.back();
    open.pop_back();
    for (const auto dependant : turn.board.graph.dependants[blocker]) {
      if (--turn.board.unmet[dependant] > 0) continue;
      if (was_finished(turn.task(dependant))) open.push_back(dependant);
      turn.to_advance.push_back(dependant);
    }
  }
}

void block_dependants(Turn& turn, std::size_t index) {
  const auto& culprit = turn.task(index);
  const auto cause =
      cat(culprit.spec.id, culprit.state == TaskState::failed ? ", which " : ", which is ", name_of(culprit.state));
  std::set<std::size_t> passed_through;
  for (Indexes open{index}; !open.empty();) {
    const auto blocker = open.back();
    open.pop_back();
    for (const auto dependant : turn.board.graph.dependants[blocker]) {
      if (was_finished(turn.task(dependant))) {
        if (passed_through.insert(dependant).second) open.push_back(dependant);
      } else if (is_in_flight(turn.task(dependant).state)) {
        const auto through = blocker == index ? "" : cat(turn.task(blocker).spec.id, ", and through it ");
        turn.announce(dependant, TaskState::blocked, cat("it needs ", through, cause));
        open.push_back(dependant);
      }
    }
  }
}

}  // namespace

void advance(Turn& turn, std::size_t index) {
  const auto& task = turn.task(index);
  if (!is_in_flight(task.state) || task.busy_with) return;
  if (turn.board.unmet[index] > 0) {
    turn.set_state(index, TaskState::pending, cat("it needs ", list_some(task.spec.blocked_by)));
    return;
  }
  if (task.parked && waits_for_its_owner(turn, index)) return;
  if (task.not_before > turn.now) {
    turn.board.asleep.emplace(task.not_before, index);
    return;
  }
  if (task.base.empty() && turn.is_open() && !task.is_integration()) find_base(turn, index);
  if (task.base.empty()) return;

  const auto* stage = next_stage(turn.state.charter, task);
  if (stage == nullptr) {
    deliver(turn, index);
  } else if (stage->kind == StageKind::agent) {
    turn.board.for_agent.emplace(-turn.board.graph.chain[index], index);
    turn.set_state(index, TaskState::pending, cat("ready to ", stage->name, " when an agent is free"));
  } else {
    turn.board.for_gate.emplace(-turn.board.graph.chain[index], index);
    turn.set_state(index, TaskState::running, "in line for the gate");
  }
}

void on_combined(Turn& turn, const Combined& event) {
  const auto effect = turn.answer(event.id);
  if (!effect) return;
  const auto index = std::get<Combine>(*effect).task;
  turn.edit(index).busy_with.reset();
  turn.to_advance.push_back(index);
  if (!event.result) {
    on_infrastructure_fault(turn, index, event.result.error().what());
  } else if (turn.task(index).is_integration()) {
    take_combination(turn, *event.result);
  } else if (const auto& excluded = event.result->coverage.excluded; !excluded.empty()) {
    settle(turn, index, TaskState::blocked,
           cat("its blockers do not merge: ", excluded[0].id, ' ', excluded[0].reason));
  } else {
    set_base(turn, index, event.result->commit);
  }
}

void settle(Turn& turn, std::size_t index, TaskState state, std::string reason) {
  if (turn.task(index).is_integration()) {
    turn.set_state(index, state, std::move(reason));
    record_verdict(turn);
    return;
  }
  turn.announce(index, state, std::move(reason));
  if (is_delivered(state)) {
    release_dependants(turn, index);
  } else {
    block_dependants(turn, index);
  }
}

void reopen(Turn& turn, std::size_t index, std::string reason) {
  turn.announce(index, TaskState::pending, std::move(reason));
  turn.to_advance.push_back(index);
  // In this order a task's blockers are settled before it is.
  std::vector<bool> is_lost(turn.state.tasks.size());
  for (const auto other : turn.board.graph.order) {
    const auto& task = turn.task(other);
    const bool is_behind_a_loss =
        std::ranges::any_of(turn.board.graph.blockers[other], [&](std::size_t blocker) { return is_lost[blocker]; });
    if (task.state == TaskState::blocked && !is_behind_a_loss && turn.board.unmet[other] > 0) {
      turn.set_state(other, TaskState::pending, "");
      turn.to_advance.push_back(other);
    }
    is_lost[other] = was_finished(task) ? is_behind_a_loss : !is_in_flight(task.state) && !is_delivered(task.state);
  }
}

void on_infrastructure_fault(Turn& turn, std::size_t index, const std::string& cause) {
  auto& task = turn.edit(index);
  if (++task.faults >= most_faults) {
    settle(turn, index, TaskState::failed, cat("it could not be run, ", most_faults, " times in a row: ", cause));
    return;
  }
  task.not_before = turn.now + backoff(task.faults);
  turn.announce(index, TaskState::pending, cat("trying again in ", format_duration(backoff(task.faults)), ": ", cause));
}

}  // namespace afk
