#include "engine/rounds.hpp"

#include "engine/exports.hpp"
#include "engine/flow.hpp"
#include "engine/stages.hpp"

namespace afk {
namespace {

void void_evidence(const Charter& charter, Task& task, bool (Stage::*is_meant)() const) {
  for (auto& evidence : task.evidence)
    evidence.voided = evidence.voided || (stage_named(charter, task, evidence.stage).*is_meant)();
}

void go_back_to_what_passed(Turn& turn, std::size_t index) {
  auto& task = turn.edit(index);
  const auto kept = task.rounds.kept.value_or(Work{.commit = task.base});
  if (task.has_change() && task.work.commit != kept.commit) want_aside(turn, index, task.work.shown());
  task.work = kept;
  task.has_dropped_work = false;
  if (!task.branch().wanted.empty()) want_branch(turn, index, task.work.commit);
}

void begin_round(Turn& turn, std::size_t index, std::string note) {
  auto& task = turn.edit(index);
  task.rounds.note = std::move(note);
  task.rounds.is_last = false;
  task.forgive();
  void_evidence(turn.state.charter, task, &Stage::makes_change);
}

/// Counts a round without progress. True when it was one too many, and the rounds have ended.
bool stalls_out(Turn& turn, std::size_t index, const std::string& why) {
  auto& task = turn.edit(index);
  turn.tell(task.spec.id, cat("a round without progress: ", why));
  if (++task.rounds.stalls < pipeline_of(turn.state.charter, task).stalls) return false;
  const auto ending = cat("it ended after ", count_of(static_cast<std::size_t>(task.rounds.stalls), "round"),
                          " without progress, and is not known to be complete (", why, ')');
  if (!task.rounds.kept) {
    settle(turn, index, TaskState::failed, ending);
    return true;
  }
  go_back_to_what_passed(turn, index);
  task.findings.clear();
  task.forgive();
  task.rounds.is_last = false;
  task.carried.is_made = true;
  task.lasting_doubts.push_back(ending);
  return true;
}

}  // namespace

bool starts_another_round(Turn& turn, std::size_t index) {
  if (!pipeline_of(turn.state.charter, turn.task(index)).repeats() || turn.task(index).carried.is_made) return false;
  auto& task = turn.edit(index);
  auto& rounds = task.rounds;
  // Coming back to an earlier round's tree is going round in circles.
  const bool is_progress = task.has_change() && !holds(rounds.trees, task.work.tree);
  if (is_progress) {
    ++rounds.green;
    rounds.stalls = 0;
    rounds.kept = task.work;
    rounds.trees.push_back(task.work.tree);
    turn.tell(task.spec.id, cat("round ", rounds.green, " passed"));
  }
  if (rounds.is_last) {
    task.carried.is_made = true;
    return false;
  }
  // Or every later event would store the verdicts of all earlier rounds again.
  if (is_progress)
    std::erase_if(task.evidence, [&](const Evidence& evidence) { return evidence.tree != task.work.tree; });
  if (is_progress || !stalls_out(turn, index, "it changed nothing")) begin_round(turn, index, task.summary);
  return true;
}

void lose_the_round(Turn& turn, std::size_t index, const std::string& why) {
  if (stalls_out(turn, index, why)) return;
  go_back_to_what_passed(turn, index);
  begin_round(turn, index, cat("That round was taken back, because ", why, ". Take a smaller step, or another way."));
}

void ask_for_a_last_verdict(const Charter& charter, Task& task) { void_evidence(charter, task, &Stage::gives_verdict); }

bool judges_the_whole(const Pipeline& pipeline, const Task& task) {
  return !pipeline.repeats() || task.rounds.is_last || task.carried.is_made;
}

std::string review_base(const Task& task) {
  return task.rounds.kept && !task.rounds.is_last && !task.carried.is_made ? task.rounds.kept->commit : task.base;
}

}  // namespace afk
