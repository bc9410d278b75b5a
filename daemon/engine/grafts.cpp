#include "engine/grafts.hpp"

#include "engine/exports.hpp"
#include "engine/flow.hpp"
#include "engine/slices.hpp"
#include "engine/stages.hpp"

namespace afk {

void set_base(Turn& turn, std::size_t index, const std::string& commit) {
  auto& task = turn.edit(index);
  task.base = commit;
  task.work = {.commit = commit};
}

bool takes_up_saved_work(Turn& turn, std::size_t index) {
  if (!turn.task(index).saved_work || turn.task(index).assembly.errand) return false;
  auto& task = turn.edit(index);
  // Work that lists no files is yet to be inspected.
  if (task.saved_base == task.base && task.saved_work->files.count > 0) {
    task.work = *std::exchange(task.saved_work, std::nullopt);
    want_branch(turn, index, task.work.shown());
    return false;
  }
  if (!turn.is_open()) return true;
  task.busy_with = turn.start(Graft{.task = index,
                                    .from = task.saved_base,
                                    .commit = task.saved_work->commit,
                                    .onto = task.base,
                                    .may_rewrite = !task.publication.has_others_commits});
  turn.set_state(index, TaskState::running, cat("moving its work onto ", short_commit(task.base)));
  return true;
}

bool waits_for_inspection(Turn& turn, std::size_t index) {
  const auto& task = turn.task(index);
  if (!task.work.inspection.is_owed) return false;
  // Onto the base that it is on, so that it is only inspected.
  if (turn.is_open()) turn.edit(index).busy_with = turn.start(Graft{index, task.base, task.work.commit, task.base});
  return true;
}

void on(Turn& turn, const Grafted& event) {
  const auto effect = turn.answer(event.id);
  if (!effect) return;
  const auto& graft = std::get<Graft>(*effect);
  auto& task = turn.edit(graft.task);
  task.busy_with.reset();
  turn.to_advance.push_back(graft.task);
  if (task.is_lost) return;
  if (!event.result && task.state == TaskState::blocked) return;
  if (!event.result) return on_infrastructure_fault(turn, graft.task, event.result.error().what());
  task.faults = 0;
  if (!graft.slice.empty()) return take_slice_in(turn, graft.task, graft.slice, *event.result);

  const auto& [work, conflicts] = *event.result;
  if (task.work.inspection.is_owed) {
    task.work = work;
    return want_branch(turn, graft.task, work.shown());
  }
  // The change that was reviewed is the same change on its new base.
  if (conflicts.empty() && !task.carried.reviewed_tree.empty() && task.carried.reviewed_tree == task.saved_work->tree)
    task.carried.reviewed_tree = work.tree;
  task.saved_work.reset();
  if (task.rounds.kept) task.rounds.kept = work;
  task.work = work;
  want_branch(turn, graft.task, work.shown());
  if (!task.has_change() && !task.evidence.empty())
    add_finding(task, {maker_of(turn.state.charter, task)->name, "what it builds on came to hold the same change"});
  if (conflicts.empty()) return;
  add_finding(task, {maker_of(turn.state.charter, task)->name,
                     cat("what it builds on changed, and now conflicts with it in ", list_some(conflicts, 5)),
                     "The merge is committed, with git's markers. Resolve these so that both sides keep working:\n" +
                         join(conflicts, "\n")});
}

}  // namespace afk
