#include "engine/dispatch.hpp"

#include <algorithm>

#include "engine/caps.hpp"
#include "engine/prompt.hpp"
#include "engine/reservation.hpp"
#include "engine/rounds.hpp"
#include "engine/scopes.hpp"
#include "engine/slices.hpp"
#include "engine/stages.hpp"

namespace afk {
namespace {

std::string prepare_agent(Turn& turn, std::size_t index, const Stage& stage, Attempt& attempt, RunAttempt& run) {
  const auto& charter = turn.state.charter;
  const auto& task = turn.task(index);
  ++turn.board.agents_at_work;
  run.prompt = write_prompt(turn.state, turn.board.graph, index, stage);
  attempt.agent = run.agent.name;
  attempt.provider = run.agent.provider();
  run.diff_from = review_base(task);
  if (!task.spec.scope.empty() && !task.is_slice()) turn.board.scope_holders.insert(index);
  if (stage.gives_verdict() && needs_vouching(charter, task)) attempt.asked_about = task.work.inspection.checks_digest;
  if (task.assembly.errand) return cat(task.assembly.errand->subject, ' ', task.assembly.errand->trouble);
  const auto& pipeline = pipeline_of(charter, task);
  if (!stage.makes_change() || pipeline.corrections > 0 || pipeline.repeats()) return cat("round ", attempt.number);
  return cat("attempt ", attempt.number, " of ", task.attempts_forgiven + charter.settings.max_attempts);
}

std::string prepare_gate(Turn& turn, const Task& task, const Stage& stage, Attempt& attempt, RunAttempt& run) {
  ++turn.board.gates_at_work;
  const auto subject = subject_of(turn.state, task, stage);
  attempt.start_commit = subject.commit;
  attempt.tree = subject.tree;
  attempt.subject = stage.subject;
  attempt.commands = commands_of(turn.state.charter, task, stage);
  attempt.uncached = runs_uncached(task, stage);
  // Later ones can take a used worktree, which is scrubbed like any other.
  run.fresh_worktree = task.is_integration() && attempt.number == 1;
  // A task's own limit is meant for its agent; a short one must not cut the project's gate off.
  run.timeout = stage.timeout.value_or(std::max(run.timeout, turn.settings().timeout));
  return cat(quote_commands(attempt.commands), ' ',
             stage.subject == Subject::work ? "on " + short_commit(subject.commit) : cat(purpose_of(stage.subject)));
}

void start_attempt(Turn& turn, std::size_t index, const Stage& stage, AgentChoice agent = {}, Share share = {}) {
  auto& task = turn.edit(index);
  Attempt attempt{.task = index,
                  .stage = stage.name,
                  .kind = stage.kind,
                  .number = task.runs[stage.name] + 1,
                  .share = share,
                  .started = turn.now,
                  .start_commit = task.work.commit,
                  .makes_change = stage.makes_change()};
  RunAttempt run{.agent = std::move(agent),
                 .timeout = task.spec.timeout.value_or(stage.timeout.value_or(turn.settings().timeout))};
  const auto doing = stage.kind == StageKind::agent ? prepare_agent(turn, index, stage, attempt, run)
                                                    : prepare_gate(turn, task, stage, attempt, run);
  attempt.id = turn.start(std::move(run));
  task.busy_with = attempt.id;
  task.parked = false;
  if (!task.plan.proposed_slices.empty()) turn.edit_plan(index).proposed_slices.clear();
  task.plan.proposed_continuations.clear();
  if (stage.once) note_spent(turn, index, stage);
  turn.step.changes.attempts.insert(attempt.id);
  turn.announce(index, TaskState::running, cat(attempt.stage_as_told(), ": ", doing));
  turn.state.attempts.emplace(attempt.id, std::move(attempt));
}

/// The first of the task's agents whose provider is not known to be away. With none, puts the task to sleep.
std::optional<AgentChoice> choose_agent(Turn& turn, std::size_t index, const Stage& stage) {
  const auto& outages = turn.state.session.outages;
  const Outage* shortest = nullptr;
  for (auto choice :
       {std::optional(agent_for(turn.settings(), turn.task(index).spec, stage)), fallback_agent(turn.settings())}) {
    if (!choice) continue;
    const auto found = outages.find(choice->provider());
    if (found == outages.end() || found->second.until <= turn.now) return choice;
    if (shortest == nullptr || found->second.until < shortest->until) shortest = &found->second;
  }
  turn.board.asleep.emplace(shortest->until, index);
  turn.set_state(
      index, TaskState::waiting,
      cat("for the provider until ", format_time(shortest->until, "%a %H:%M:%S", turn.state.charter.utc_offset), ": ",
          shortest->reason));
  return std::nullopt;
}

int gates_at_once(const Turn& turn) {
  const auto& charter = turn.state.charter;
  if (!charter.settings.verify_lock) return std::max(turn.state.session.jobs, 2);
  // While an agent works, its gate could yet be more urgent than one that was lined up.
  return charter.gate_machines + (charter.queues_gates && turn.board.agents_at_work == 0 ? 1 : 0);
}

bool has_a_slot_to_fill(const Turn& turn) {
  const auto& session = turn.state.session;
  return !session.paused && !turn.board.for_agent.empty() && turn.board.agents_at_work < session.jobs;
}

bool are_free_slots_reserved(Turn& turn) {
  const auto ends = reservations(turn, gates_at_once(turn) - turn.board.gates_at_work);
  if (turn.board.agents_at_work + std::ssize(ends) < turn.state.session.jobs) return false;
  turn.board.reserved_until = std::ranges::min(ends);
  return true;
}

/// Null for a task that has ended since it joined the queue.
const Stage* pop(Turn& turn, Board::Queue& queue, std::size_t& index) {
  index = queue.extract(queue.begin()).value().second;
  return is_in_flight(turn.task(index).state) && !turn.task(index).busy_with ? next_stage(turn.state, turn.task(index))
                                                                             : nullptr;
}

}  // namespace

void dispatch(Turn& turn) {
  turn.board.reserved_until.reset();
  if (!turn.is_open() || !turn.state.session.hold.empty()) return;
  auto& board = turn.board;
  release_scopes(turn);
  std::size_t index = 0;
  for (; has_a_slot_to_fill(turn) && !are_free_slots_reserved(turn); move_up_scope_lines(turn)) {
    const auto* stage = pop(turn, board.for_agent, index);
    auto agent = stage == nullptr ? std::nullopt : choose_agent(turn, index, *stage);
    if (!agent || waits_for_scope(turn, index)) continue;
    const auto share = next_share(turn, turn.task(index));
    if (!share) {
      board.for_agent.emplace(-board.graph.chain[index], index);
      break;
    }
    start_attempt(turn, index, *stage, std::move(*agent), *share);
  }
  while (!board.for_gate.empty() && board.gates_at_work < gates_at_once(turn)) {
    if (const auto* stage = pop(turn, board.for_gate, index)) start_attempt(turn, index, *stage);
  }
}

}  // namespace afk
