#include "engine/floor.hpp"

#include "engine/stages.hpp"

namespace afk {
namespace {

void report_loss(Turn& turn, std::size_t index, const std::string& what, const std::string& outcome) {
  const auto& id = turn.task(index).spec.id;
  turn.tell(id, cat(what, " is lost; ", outcome));
  turn.write_journal({.task = id,
                      .title = cat("Lost: ", what),
                      .rationale = "It was on record, and no longer exists.",
                      .outcome = outcome});
  turn.alert("lost", cat("Something on record is lost: ", what, ", of ", id, '.'));
}

/// What was gated together no longer stands when a part of it is open again.
void void_the_integration(Turn& turn) {
  const auto at = turn.state.session.integration_at;
  if (!at) return;
  turn.edit(*at).is_lost = true;
  turn.state.session.integration = {};
  turn.state.session.resolutions.clear();
  if (!turn.task(*at).busy_with) start_over(turn, *at);
}

void open_again(Turn& turn, std::size_t index) {
  auto& task = turn.edit(index);
  if (!is_delivered(task.state)) return;
  task.state = TaskState::pending;
  task.reason = "something that proved it is lost";
  task.delivered_by.clear();
  if (task.is_whole()) void_the_integration(turn);
}

bool has_lost_evidence(Turn& turn, std::size_t index) {
  const auto is_lost = [&](const Evidence& evidence) { return !turn.state.attempts.contains(evidence.attempt); };
  const auto lost = std::ranges::find_if(turn.task(index).evidence, is_lost);
  if (lost == turn.task(index).evidence.end()) return false;
  report_loss(turn, index, cat("the run of ", lost->stage), "that stage is run again");
  std::erase_if(turn.edit(index).evidence, is_lost);
  return true;
}

/// By task and stage.
using StagesDone = std::set<std::pair<std::size_t, std::string>>;

bool has_lost_a_document(Turn& turn, std::size_t index, const StagesDone& done) {
  const auto& task = turn.task(index);
  const auto& stages = stages_of(turn.state.charter, task);
  const auto is_lost = [&](const Stage& stage) {
    return stage.plans() && task.plan.document(stage.name) == nullptr && done.contains({index, stage.name});
  };
  const auto lost = std::ranges::find_if(stages, is_lost);
  if (lost == stages.end()) return false;
  report_loss(turn, index, cat("the document of ", lost->name), "it is written again");
  // An empty one stands in for it, so that the loss is reported once.
  turn.edit(index).plan.documents.push_back({lost->name});
  return true;
}

}  // namespace

void check_the_record(Turn& turn) {
  StagesDone done;
  for (const auto& [id, attempt] : turn.state.attempts) {
    if (attempt.outcome == Outcome::done) done.emplace(attempt.task, attempt.stage);
  }
  bool has_reopened = false;
  for (std::size_t index = 0; index < turn.state.tasks.size(); ++index) {
    if (!turn.task(index).is_listed()) continue;
    const bool lacks_evidence = has_lost_evidence(turn, index);
    if (!has_lost_a_document(turn, index, done) && !lacks_evidence) continue;
    open_again(turn, index);
    has_reopened = true;
  }
  if (has_reopened) turn.look_afresh();
}

void on(Turn& turn, const CommitsLost& event) {
  const auto is_lost = [&](const std::string& commit) { return holds(event.commits, commit); };
  for (const auto index : turn.board.graph.order) {
    const auto& task = turn.task(index);
    const auto& commit = task.saved_work ? task.saved_work->commit : task.work.commit;
    const auto stands_on_a_loss = [&](std::size_t blocker) { return turn.task(blocker).is_lost && !task.base.empty(); };
    if (task.is_base() || task.spec.done || task.merged) continue;
    if (!is_lost(commit) && std::ranges::none_of(turn.board.graph.blockers[index], stands_on_a_loss)) continue;
    if (task.is_integration()) {
      void_the_integration(turn);
      continue;
    }
    report_loss(turn, index, cat("the commit ", short_commit(commit)), "its work is done again");
    open_again(turn, index);
    turn.edit(index).is_lost = true;
    turn.interrupt_attempt_of(index);
  }
  turn.look_afresh();
}

void start_over(Turn& turn, std::size_t index) {
  auto& task = turn.edit(index);
  task.forgive();
  task.is_lost = false;
  task.state = TaskState::pending;
  task.base.clear();
  task.work = {};
  task.loan = {};
  task.borrowed.clear();
  task.saved_work.reset();
  task.last_green.reset();
  task.evidence.clear();
  task.findings.clear();
  task.assembly = {};
  task.carried = {};
  task.rounds = {};
  turn.board.on_errands.erase(index);
  for (auto& branch : task.branches) branch.wanted = branch.exported;
  // The branch may now be the only copy, so it stays where it is.
  if (const auto old = task.branch(); !old.exported.empty()) {
    task.branches.push_back(old);
    task.branches.front() = {cat(old.name, ".again", task.branches.size() - 1)};
  }
  for (auto& slice : turn.edit_plan(index).slices) {
    if (!slice.task.empty()) turn.to_advance.push_back(turn.board.graph.position.at(slice.task));
    slice = {slice.spec};
  }
}

}  // namespace afk
