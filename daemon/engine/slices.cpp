#include "engine/slices.hpp"

#include "engine/corrections.hpp"
#include "engine/exports.hpp"
#include "engine/flow.hpp"
#include "engine/grafts.hpp"
#include "engine/stages.hpp"
#include "model/scope.hpp"

namespace afk {
namespace {

std::size_t position_of(const Turn& turn, const Slice& slice) { return turn.board.graph.position.at(slice.task); }

/// Marked for storing. The plan must have that task.
Slice& edit_slice(Turn& turn, std::size_t parent, const std::string& id) {
  auto& slices = turn.edit(parent).plan.slices;
  const auto place = static_cast<std::size_t>(std::ranges::find(slices, id, &Slice::task) - slices.begin());
  turn.step.changes.slices.emplace(parent, place);
  return slices.at(place);
}

bool is_in_its_parents_plan(const Turn& turn, std::size_t index) {
  return std::ranges::contains(turn.task(turn.whole_of(index)).plan.slices, turn.task(index).spec.id, &Slice::task);
}

void give_them_tasks(Turn& turn, std::size_t index) {
  turn.to_advance.push_back(index);
  auto slices = turn.task(index).plan.slices;
  const auto parent = turn.task(index).spec;
  const auto fingerprint = turn.task(index).fingerprint;
  // A slice comes after its blockers, which `add` sees to.
  for (auto& slice : slices) {
    if (slice.is_built || !slice.task.empty()) continue;
    slice.task = turn.board.ids.claim(slice.spec.id);
    Task task{{.saved_work = slice.saved_work, .saved_base = slice.saved_base},
              slice.spec,
              cat(fingerprint, '/', slice.task)};
    task.spec.id = slice.task;
    task.spec.parent = parent.id;
    for (const auto& stage : turn.state.charter.slice_pipeline.stages) {
      if (holds(turn.task(index).spent, cat(slice.spec.id, '/', stage.name))) task.spent.push_back(stage.name);
    }
    task.spec.agent = parent.agent;
    task.spec.model = parent.model;
    task.spec.effort = parent.effort;
    task.spec.changes_gate = parent.changes_gate;
    task.spec.blocked_by.clear();
    for (const auto& other : slices) {
      if (!other.is_built && holds(slice.spec.blocked_by, other.spec.id)) task.spec.blocked_by.push_back(other.task);
    }
    turn.append(std::move(task));
  }
  auto& plan = turn.edit_plan(index);
  plan.slices = std::move(slices);
  turn.tell(parent.id, cat("the slice budget is ", plan.slices_left()));
}

void charge_slice(Turn& turn, std::size_t index, const std::string& id) {
  auto& slice = edit_slice(turn, index, id);
  slice.is_built = true;
  slice.saved_work.reset();
  const auto& built = turn.task(position_of(turn, slice));
  auto& task = turn.edit(index);
  for (const auto& stage : stages_of(turn.state.charter, built)) {
    // A gate's doubts are about its diff, which is gated again as part of the whole.
    const auto* evidence = stage.kind == StageKind::agent ? fresh_evidence(turn.state.charter, built, stage) : nullptr;
    if (evidence != nullptr && !evidence->doubt.empty())
      task.lasting_doubts.push_back(cat("in its slice ", id, ", ", evidence->doubt));
  }
  task.has_dropped_work = task.has_dropped_work || built.has_dropped_work;
}

/// True while one is being merged.
bool merges_a_slice(Turn& turn, std::size_t index) {
  for (const auto& slice : turn.task(index).plan.slices) {
    if (slice.is_built || slice.task.empty()) continue;
    const auto& built = turn.task(position_of(turn, slice));
    if (!is_delivered(built.state)) continue;
    if (!built.has_change()) {
      charge_slice(turn, index, slice.task);
      continue;
    }
    auto& task = turn.edit(index);
    task.busy_with = turn.start(Graft{.task = index,
                                      .from = built.base,
                                      .commit = built.work.commit,
                                      .onto = task.work.commit,
                                      .slice = slice.task,
                                      .puts_off_inspection = task.work.inspection.forbidden.empty()});
    return true;
  }
  return false;
}

/// `room` is how many more may be at work.
void start_the_largest_set(Turn& turn, std::size_t index, Indexes& at_work, std::size_t room) {
  const auto scope_of = [&](std::size_t slice) {
    return turn.task(slice).spec.scope.empty() ? Strings{"**"} : turn.task(slice).spec.scope;
  };
  const auto& slices = turn.task(index).plan.slices;
  Indexes ready;
  for (const auto& slice : slices) {
    if (slice.is_built) continue;
    const auto position = position_of(turn, slice);
    const auto& task = turn.task(position);
    if (is_in_flight(task.state) && task.base.empty() && turn.board.unmet[position] == 0) ready.push_back(position);
  }
  std::ranges::stable_sort(ready, std::greater(), [&](std::size_t slice) { return turn.board.graph.chain[slice]; });
  std::vector<Strings> scopes;
  std::ranges::transform(ready, std::back_inserter(scopes), scope_of);
  Strings taken;
  for (const auto other : at_work) taken.append_range(scope_of(other));
  for (const auto chosen : largest_disjoint_set(scopes, taken, room)) {
    set_base(turn, at_work.emplace_back(ready[chosen]), turn.task(index).work.shown());
    turn.to_advance.push_back(ready[chosen]);
  }
}

/// Nothing is at work, and nothing can start.
void give_up_building(Turn& turn, std::size_t index, const Stage& stage) {
  const Task* culprit = nullptr;
  for (const auto& slice : turn.task(index).plan.slices) {
    const auto* task = slice.is_built ? nullptr : &turn.task(position_of(turn, slice));
    if (task != nullptr && task->can_be_retried() && (culprit == nullptr || task->state != TaskState::failed))
      culprit = task;
  }
  if (culprit == nullptr) return settle(turn, index, TaskState::failed, "none of its slices can start");
  const auto why = cat("its slice ", culprit->spec.id, culprit->state == TaskState::failed ? " " : " is ",
                       name_of(culprit->state), ": ", culprit->reason);
  if (culprit->state != TaskState::failed || stage.findings_go_to.empty())
    return settle(turn, index, culprit->state, why);
  send_back(turn, index, stage,
            {stage.findings_go_to, why, culprit->findings.empty() ? "" : culprit->findings.back().detail});
  turn.to_advance.push_back(index);
}

}  // namespace

bool is_building(Turn& turn, std::size_t index, const Stage* next) {
  const auto& plan = turn.task(index).plan;
  if (plan.slices_left() == 0 || turn.task(index).assembly.errand) return false;
  if (!turn.is_open() || merges_a_slice(turn, index)) return true;
  const bool is_its_turn = next != nullptr && next->kind == StageKind::build;
  if (plan.slices_left() == 0) {
    turn.to_advance.push_back(index);
    return true;
  }
  const auto lacks_a_task = [](const Slice& slice) { return !slice.is_built && slice.task.empty(); };
  if (is_its_turn && std::ranges::any_of(plan.slices, lacks_a_task)) {
    give_them_tasks(turn, index);
    return true;
  }
  Indexes at_work;
  for (const auto& slice : plan.slices) {
    if (slice.task.empty()) continue;
    const auto& task = turn.task(position_of(turn, slice));
    if (is_in_flight(task.state) && !task.base.empty()) at_work.push_back(position_of(turn, slice));
  }
  const auto most = static_cast<std::size_t>(turn.settings().max_parallel);
  if (is_its_turn && at_work.size() < most) start_the_largest_set(turn, index, at_work, most - at_work.size());
  if (!at_work.empty()) {
    turn.set_state(index, TaskState::running,
                   cat("build: ", plan.slices.size() - plan.slices_left(), " of ",
                       count_of(plan.slices.size(), "slice"), " built"));
  } else if (is_its_turn) {
    give_up_building(turn, index, *next);
  }
  return is_its_turn || !at_work.empty();
}

void take_slice_in(Turn& turn, std::size_t index, const std::string& id, const Graftage& merged) {
  auto& task = turn.edit(index);
  task.work = merged.work;
  want_branch(turn, index, task.work.shown());
  charge_slice(turn, index, id);
  if (merged.conflicts.empty()) return;
  add_finding(task, {maker_of(turn.state.charter, task)->name, cat("its slice ", id, " conflicted with the others"),
                     "Resolve git's markers in:\n" + join(merged.conflicts, "\n")});
}

void note_spent(Turn& turn, std::size_t index, const Stage& stage) {
  auto& task = turn.edit(index);
  task.spent.push_back(stage.name);
  auto& whole = turn.edit(turn.whole_of(index));
  for (const auto& slice : whole.plan.slices) {
    if (slice.task == task.spec.id) whole.spent.push_back(cat(slice.spec.id, '/', stage.name));
  }
}

bool is_wanted_by_its_parent(const Turn& turn, std::size_t index) {
  return is_in_flight(turn.task(turn.whole_of(index)).state) && is_in_its_parents_plan(turn, index);
}

void tell_the_family(Turn& turn, std::size_t index) {
  if (turn.task(index).is_slice()) {
    if (turn.task(index).state != TaskState::failed) keep_for_its_parent(turn, index);
    turn.to_advance.push_back(turn.whole_of(index));
  }
  for (const auto& slice : turn.task(index).plan.slices) {
    if (slice.task.empty()) continue;
    turn.interrupt_attempt_of(position_of(turn, slice));
    turn.to_advance.push_back(position_of(turn, slice));
  }
}

void release_lost_slices(Turn& turn, std::size_t index) {
  // Those that have not started name the old tasks as their blockers, so they get new tasks too.
  for (auto& slice : turn.edit_plan(index).slices) {
    if (slice.task.empty() || slice.is_built || is_delivered(turn.task(position_of(turn, slice)).state)) continue;
    turn.to_advance.push_back(position_of(turn, slice));
    slice.task.clear();
  }
}

void keep_for_its_parent(Turn& turn, std::size_t index) {
  const auto& task = turn.task(index);
  if (!task.is_slice() || !task.has_change() || !is_in_its_parents_plan(turn, index)) return;
  auto& slice = edit_slice(turn, turn.whole_of(index), task.spec.id);
  slice.saved_work = task.work;
  slice.saved_base = task.base;
}

}  // namespace afk
