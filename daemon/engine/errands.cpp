#include "engine/errands.hpp"

#include "engine/flow.hpp"
#include "engine/grafts.hpp"
#include "engine/integration.hpp"
#include "engine/overlap.hpp"
#include "engine/stages.hpp"

namespace afk {
namespace {

bool are_all_among(const Strings& ids, const Strings& others) {
  return std::ranges::all_of(ids, [&](const std::string& id) { return holds(others, id); });
}

Strings ids_under(const Turn& turn, std::size_t index) {
  Strings ids;
  for (const auto blocker : foundations(turn.state.tasks, turn.board.graph, index))
    ids.push_back(turn.task(blocker).spec.id);
  return ids;
}

}  // namespace

void find_base(Turn& turn, std::size_t index) {
  const auto under = foundations(turn.state.tasks, turn.board.graph, index);
  if (under.empty()) return set_base(turn, index, turn.state.charter.repository.base);
  note_loans(turn, index, under);
  // A pull request that is stacked on another shows only its own change if it starts exactly there.
  if (under.size() == 1 && !turn.task(index).needs_the_base &&
      (!was_finished(turn.task(under[0])) || turn.task(under[0]).is_outside()))
    return set_base(turn, index, commit_to_build_on(turn.task(under[0])));

  const auto ids = ids_under(turn, index);
  // Two resolutions of one conflict would conflict with each other.
  for (const auto other : turn.board.on_errands) {
    if (turn.task(other).is_integration() || !are_all_among(turn.task(other).assembly.errand->ids, ids)) continue;
    turn.board.behind_errands.insert(index);
    return turn.set_state(index, TaskState::pending,
                          cat("its blockers' conflict is being resolved for ", turn.task(other).spec.id));
  }
  Combine combine{.task = index};
  for (const auto& resolution : turn.state.session.resolutions) {
    if (are_all_among(resolution.ids, ids)) combine.parts.push_back({"", resolution.commit});
  }
  for (const auto blocker : under)
    combine.parts.push_back({turn.task(blocker).spec.id, commit_to_build_on(turn.task(blocker))});
  turn.edit(index).busy_with = turn.start(std::move(combine));
  turn.set_state(index, TaskState::pending, "merging its blockers");
}

void take_blockers_combination(Turn& turn, std::size_t index, const Combination& combination) {
  if (!combination.conflict) return set_base(turn, index, combination.commit);
  if (!turn.task(index).borrowed.empty()) {
    auto& task = turn.edit(index);
    task.borrowed.clear();
    task.needs_delivered_blockers = true;
    return;
  }
  const auto ids = ids_under(turn, index);
  const auto is_on_the_same = [&](std::size_t other) {
    return !turn.task(other).is_integration() && are_all_among(turn.task(other).assembly.errand->ids, ids);
  };
  if (std::ranges::none_of(turn.board.on_errands, is_on_the_same))
    start_resolving(turn, index, *combination.conflict, combination.included);
}

void start_resolving(Turn& turn, std::size_t index, const Conflict& conflict, Strings held) {
  Errand errand{.kind = ErrandKind::resolve,
                .subject = conflict.id,
                .ids = std::move(held),
                .files = conflict.files,
                .sides = conflict.sides};
  for (const auto& id : errand.ids) {
    const auto& paths = turn.task(turn.board.graph.position.at(id)).work.files.paths;
    if (std::ranges::find_first_of(paths, conflict.files) != paths.end()) errand.others.push_back(id);
  }
  errand.ids.push_back(conflict.id);
  errand.trouble = cat("conflicts with ", errand.others.empty() ? "the work before it" : list_some(errand.others),
                       ", in ", list_some(conflict.files, 5));
  start_errand(turn, index, std::move(errand), conflict.commit, join(conflict.files, "\n"));
}

void start_errand(Turn& turn, std::size_t index, Errand errand, const std::string& commit, std::string detail) {
  auto& task = turn.edit(index);
  const auto title = cat(errand.subject, ' ', errand.trouble);
  turn.announce(index, TaskState::pending, title);
  for (const auto& id : errand.involved()) {
    const auto& verify = turn.task(turn.board.graph.position.at(id)).spec.verify;
    if (!verify.empty() && !holds(errand.verifies, verify)) errand.verifies.push_back(verify);
  }
  task.assembly.errand = std::move(errand);
  task.base = commit;
  task.work = {.commit = commit};
  task.evidence.clear();
  add_finding(task, {stages_of(turn.state.charter, task).front().name, title, std::move(detail)});
  turn.board.on_errands.insert(index);
  turn.to_advance.push_back(index);
}

void finish_errand(Turn& turn, std::size_t index, bool accepted, const std::string& reason) {
  auto& task = turn.edit(index);
  std::erase_if(task.findings, [&](const Finding& finding) {
    return finding.owner == stages_of(turn.state.charter, task).front().name;
  });
  const auto errand = *std::exchange(task.assembly.errand, std::nullopt);
  const auto work = std::exchange(task.work, {});
  const Probe result{.commit = work.inspection.merge.empty() ? work.commit : work.inspection.merge,
                     .ids = errand.ids,
                     .reason = reason,
                     .gate = last_gate_of(turn.state, task),
                     .tree = work.tree};
  task.base.clear();
  task.evidence.clear();
  task.doubts.clear();
  task.summary.clear();
  task.faults = 0;
  task.parked = task.has_dropped_work = false;
  turn.board.on_errands.erase(index);
  for (const auto waiting : std::exchange(turn.board.behind_errands, {})) turn.to_advance.push_back(waiting);

  const auto outcome = cat("an agent's ", errand.kind == ErrandKind::resolve ? "resolution" : "repair",
                           accepted ? " was accepted" : " was not accepted: " + reason);
  turn.tell(task.spec.id, outcome);
  turn.write_journal({.task = task.spec.id,
                      .title = cat(errand.subject, ' ', errand.trouble),
                      .rationale = "Branches that do not fit get one try.",
                      .outcome = outcome});
  if (task.is_integration())
    return accepted ? take_good(turn, result) : leave_out(turn, errand.subject, cat(errand.trouble, "; ", outcome));
  if (!accepted)
    return settle(turn, index, TaskState::blocked,
                  cat("its blockers do not merge: ", errand.subject, ' ', errand.trouble, "; ", outcome));
  turn.state.session.resolutions.insert(turn.state.session.resolutions.begin(), result);
  turn.to_advance.push_back(index);
}

}  // namespace afk
