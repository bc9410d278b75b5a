#include "engine/controls.hpp"

#include "engine/flow.hpp"
#include "engine/opening.hpp"
#include "engine/questions.hpp"
#include "engine/slices.hpp"

namespace afk {
namespace {

void block_if_behind_a_loss(Turn& turn, std::size_t index) {
  for (const auto blocker : foundations(turn.state.tasks, turn.board.graph, index)) {
    const auto& other = turn.task(blocker);
    if (is_in_flight(other.state) || is_delivered(other.state)) continue;
    return settle(turn, index, TaskState::blocked, cat("it needs ", other.spec.id, ", which was not delivered"));
  }
}

void journal(Turn& turn, std::size_t index, const std::string& what) {
  turn.write_journal(
      {.task = turn.task(index).spec.id, .title = what, .rationale = "Its owner asked.", .outcome = "Done."});
}

}  // namespace

void on(Turn& turn, const RetryRequested& event) {
  if (turn.state.session.ending || !turn.task(event.task).can_be_retried()) return;
  withdraw_questions(turn, event.task);
  auto& task = turn.edit(event.task);
  task.forgive();
  task.setbacks.clear();
  task.rounds.stalls = 0;
  task.publication.has_had_its_repair = false;
  release_lost_slices(turn, event.task);
  task.charged_usd = 0;
  task.faults = 0;
  task.parked = task.skipped = false;
  journal(turn, event.task, "Retry");
  reopen(turn, event.task, "its owner asked for another try");
  block_if_behind_a_loss(turn, event.task);
}

void on(Turn& turn, const SkipRequested& event) {
  if (turn.state.session.ending || !is_in_flight(turn.task(event.task).state)) return;
  withdraw_questions(turn, event.task);
  auto& task = turn.edit(event.task);
  task.skipped = true;
  journal(turn, event.task, "Skip");
  turn.interrupt_attempt_of(event.task);
  turn.to_advance.push_back(event.task);
}

void on(Turn& turn, const TaskAdded& event) {
  if (turn.state.session.ending) return;
  const auto index = turn.append({{}, event.spec, event.fingerprint});
  journal(turn, index, "Add");
  block_if_behind_a_loss(turn, index);
}

void on(Turn& turn, const JobsSet& event) { turn.state.session.jobs = event.jobs; }

}  // namespace afk
