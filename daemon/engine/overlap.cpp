#include "engine/overlap.hpp"

#include <ranges>

#include "engine/exports.hpp"
#include "engine/flow.hpp"
#include "engine/questions.hpp"
#include "engine/stages.hpp"

namespace afk {
namespace {

const Task& task_called(const Turn& turn, const std::string& id) { return turn.task(turn.board.graph.position.at(id)); }

/// Also those behind tasks that were finished earlier.
Indexes borrowers(const Turn& turn, std::size_t index) {
  auto found = neighbours(turn.state.tasks, turn.board.graph.dependants, index);
  std::erase_if(found, [&](std::size_t dependant) { return was_finished(turn.task(dependant)); });
  return found;
}

bool stands_on_ungated_work(const Turn& turn, const Task& task) {
  return std::ranges::any_of(task.borrowed, [&](const Part& part) {
    const auto& loan = task_called(turn, part.id).loan;
    return !loan.commit.empty() && !loan.is_gated;
  });
}

/// Work on top of it is judged by the base's checks unless afkd has settled that this task may change them.
bool may_have_changed_the_checks(const Charter& charter, const Task& task) {
  if (task.spec.changes_gate) return true;
  if (!task.work.inspection.base_checks) return false;
  const auto& stages = stages_of(charter, task);
  const auto* trial = fresh_evidence(charter, task, *std::ranges::find(stages, Subject::base_checks, &Stage::subject));
  return trial == nullptr || !trial->doubt.empty();
}

/// Its work is put aside, and it is as if it had never started.
void start_again(Turn& turn, std::size_t index) {
  auto& task = turn.edit(index);
  if (task.has_change()) want_aside(turn, index, task.work.shown());
  if (!task.branch().wanted.empty()) want_branch(turn, index, turn.state.charter.repository.base);
  task.attempts = task.attempts_forgiven = 0;
  task.runs.clear();
  task.runs_forgiven.clear();
  task.evidence.clear();
  task.findings.clear();
  task.summary.clear();
  task.has_dropped_work = false;
}

}  // namespace

bool allows_overlap(const Charter& charter) { return !charter.pipeline.repeats() && charter.pipeline.slices.empty(); }

void lend(Turn& turn, std::size_t index, const Stage* next) {
  const auto& charter = turn.state.charter;
  const auto& task = turn.task(index);
  if (turn.board.graph.dependants[index].empty() || task.assembly.errand || !allows_overlap(charter)) return;
  const auto& gate = *std::ranges::find_if(stages_of(charter, task), &Stage::is_projects_gate);
  const bool is_gated = fresh_evidence(charter, task, gate) != nullptr;
  const bool is_eager = charter.settings.eager && next == &gate && task.loan.commit.empty();
  if ((!is_gated && !is_eager) || may_have_changed_the_checks(charter, task)) return;
  if (task.loan.commit == task.work.commit && task.loan.is_gated == is_gated) return;
  turn.edit(index).loan = {task.work.commit, is_gated};
  tell_its_borrowers(turn, index);
}

void tell_its_borrowers(Turn& turn, std::size_t index) {
  const auto& lender = turn.task(index);
  const auto is_outdated = [&](const Part& part) {
    return part.id == lender.spec.id && part.commit != commit_to_build_on(lender);
  };
  for (const auto borrower : borrowers(turn, index)) {
    if (turn.task(borrower).state == TaskState::failed &&
        std::ranges::any_of(turn.task(borrower).borrowed, is_outdated))
      reopen(turn, borrower, cat("it failed on work of ", lender.spec.id, " that has since been mended"));
    turn.to_advance.push_back(borrower);
  }
}

bool may_start_early(const Turn& turn, std::size_t index) {
  const auto& task = turn.task(index);
  if (!task.borrowed.empty()) return true;
  // Work from an earlier session is too dear to stake on a commit that may not pass.
  const bool may_gamble = !task.saved_work && task.runs.empty();
  const auto is_at_hand = [&](std::size_t blocker) {
    const auto& other = turn.task(blocker);
    return is_delivered(other.state) ||
           (is_in_flight(other.state) && !other.loan.commit.empty() && (other.loan.is_gated || may_gamble));
  };
  // The last of a long list is the least likely to be there.
  return !task.needs_delivered_blockers &&
         std::ranges::all_of(std::views::reverse(turn.board.graph.blockers[index]), is_at_hand) &&
         std::ranges::all_of(foundations(turn.state.tasks, turn.board.graph, index), is_at_hand);
}

const std::string& commit_to_build_on(const Task& blocker) {
  return is_delivered(blocker.state) ? blocker.work.commit : blocker.loan.commit;
}

void note_loans(Turn& turn, std::size_t index, const Indexes& under) {
  std::vector<Part> parts;
  for (const auto blocker : under) {
    const auto& other = turn.task(blocker);
    if (!is_delivered(other.state)) parts.push_back({other.spec.id, other.loan.commit});
  }
  if (!parts.empty() || !turn.task(index).borrowed.empty()) turn.edit(index).borrowed = std::move(parts);
}

void follow_its_blockers(Turn& turn, std::size_t index) {
  const auto has_moved = [&](const Part& part) {
    return commit_to_build_on(task_called(turn, part.id)) != part.commit;
  };
  if (!turn.task(index).is_recalled && std::ranges::none_of(turn.task(index).borrowed, has_moved)) return;
  auto& task = turn.edit(index);
  const bool was_recalled = std::exchange(task.is_recalled, false);
  if (was_recalled) {
    // The session has paid all the same.
    task.charged_usd = 0;
    task.parked = false;
    task.last_red.clear();
  }
  if (was_recalled || (!task.has_change() && !task.saved_work)) {
    start_again(turn, index);
  } else if (!task.saved_work) {
    turn.tell(task.spec.id, "what it builds on has changed, and is merged in");
    task.saved_work = task.work;
    task.saved_base = task.base;
    // What the move undoes or breaks is not this task's fault.
    task.forgive();
  }
  task.borrowed.clear();
  task.base.clear();
  task.work = {};
  task.last_green.reset();
}

bool waits_for_its_blockers(Turn& turn, std::size_t index, const Stage* next) {
  const auto& task = turn.task(index);
  if (turn.board.unmet[index] == 0) return false;
  const bool is_held = next == nullptr || (!task.runs.empty() && stands_on_ungated_work(turn, task));
  if (!is_held) return false;
  turn.board.awaiting_blockers.insert(index);
  turn.set_state(index, TaskState::pending,
                 cat(next == nullptr ? "it has passed, and waits for " : "it waits for the gate of ",
                     list_some(task.spec.blocked_by)));
  return true;
}

void recall_the_loan(Turn& turn, std::size_t index) {
  if (turn.task(index).loan.commit.empty() || turn.task(index).loan.is_gated) return;
  turn.edit(index).loan = {};
  for (const auto borrower : borrowers(turn, index)) {
    const auto& task = turn.task(borrower);
    if (!std::ranges::contains(task.borrowed, turn.task(index).spec.id, &Part::id)) continue;
    withdraw_questions(turn, borrower);
    turn.edit(borrower).is_recalled = true;
    turn.tell(task.spec.id, cat("cancelled at no charge: ", turn.task(index).spec.id, " did not pass"));
    turn.interrupt_attempt_of(borrower);
    if (task.can_be_retried() && !task.skipped) reopen(turn, borrower, "it had started on work that did not pass");
    turn.to_advance.push_back(borrower);
  }
}

}  // namespace afk
