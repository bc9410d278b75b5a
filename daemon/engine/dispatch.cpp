#include "engine/dispatch.hpp"

#include <algorithm>

#include "engine/prompt.hpp"
#include "engine/stages.hpp"
#include "model/scope.hpp"

namespace afk {
namespace {

std::string prepare_agent(Turn& turn, std::size_t index, const Stage& stage, Attempt& attempt, RunAttempt& run) {
  const auto& charter = turn.state.charter;
  const auto& task = turn.task(index);
  ++turn.board.agents_at_work;
  run.agent = agent_for(charter.settings, task.spec, stage);
  run.prompt = write_prompt(turn.state, turn.board.graph, index, stage);
  attempt.agent = run.agent.name;
  if (!task.spec.scope.empty()) turn.board.scope_holders.insert(index);
  if (stage.gives_verdict() && needs_vouching(charter, task)) attempt.asked_about = task.work.inspection.checks_digest;
  if (task.assembly.errand) return cat(task.assembly.errand->subject, ' ', task.assembly.errand->trouble);
  return stage.gives_verdict() ? cat("round ", attempt.number)
                               : cat("attempt ", attempt.number, " of ", charter.settings.max_attempts);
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
  run.timeout = std::max(run.timeout, turn.settings().timeout);
  return cat(quote_commands(attempt.commands), ' ',
             stage.subject == Subject::work ? "on " + short_commit(subject.commit) : cat(purpose_of(stage.subject)));
}

void start_attempt(Turn& turn, std::size_t index, const Stage& stage) {
  auto& task = turn.edit(index);
  Attempt attempt{.task = index,
                  .stage = stage.name,
                  .kind = stage.kind,
                  .number = task.runs[stage.name] + 1,
                  .started = turn.now,
                  .start_commit = task.work.commit,
                  .makes_change = stage.makes_change()};
  RunAttempt run{.timeout = task.spec.timeout.value_or(turn.settings().timeout)};
  const auto doing = stage.kind == StageKind::agent ? prepare_agent(turn, index, stage, attempt, run)
                                                    : prepare_gate(turn, task, stage, attempt, run);
  attempt.id = turn.start(std::move(run));
  task.busy_with = attempt.id;
  task.parked = false;
  turn.step.changes.attempts.insert(attempt.id);
  turn.announce(index, TaskState::running, cat(attempt.stage_as_told(), ": ", doing));
  turn.state.attempts.emplace(attempt.id, std::move(attempt));
}

/// Puts the task to sleep if its agent's provider is known to be away.
bool waits_for_provider(Turn& turn, std::size_t index, const Stage& stage) {
  const auto& outages = turn.state.session.outages;
  const auto found = outages.find(agent_for(turn.settings(), turn.task(index).spec, stage).name);
  if (found == outages.end() || found->second.until <= turn.now) return false;
  const auto& outage = found->second;
  turn.board.asleep.emplace(outage.until, index);
  turn.set_state(index, TaskState::waiting,
                 cat("for the provider until ", format_time(outage.until, "%H:%M:%S", turn.state.charter.utc_offset),
                     ": ", outage.reason));
  return true;
}

/// A task holds its scope from its first agent until it ends, except while it waits for its owner.
bool waits_for_scope(Turn& turn, std::size_t index) {
  auto& board = turn.board;
  if (board.scope_holders.contains(index)) return false;
  const auto holder = std::ranges::find_if(board.scope_holders, [&](std::size_t other) {
    return scopes_overlap(turn.task(index).spec.scope, turn.task(other).spec.scope);
  });
  if (holder == board.scope_holders.end()) return false;
  board.behind_scopes.push_back(index);
  turn.set_state(index, TaskState::pending,
                 cat("its scope overlaps that of ", turn.task(*holder).spec.id, ", which is at work"));
  return true;
}

void release_scopes(Turn& turn) {
  auto& board = turn.board;
  const auto is_done = [&](std::size_t index) {
    const auto& task = turn.task(index);
    return !is_in_flight(task.state) || (task.parked && !task.busy_with);
  };
  if (std::erase_if(board.scope_holders, is_done) == 0) return;
  for (const auto index : std::exchange(board.behind_scopes, {}))
    board.for_agent.emplace(-board.graph.chain[index], index);
}

/// Null for a task that has ended since it joined the queue.
const Stage* pop(Turn& turn, Board::Queue& queue, std::size_t& index) {
  index = queue.extract(queue.begin()).value().second;
  return is_in_flight(turn.task(index).state) && !turn.task(index).busy_with ? next_stage(turn.state, turn.task(index))
                                                                             : nullptr;
}

}  // namespace

void dispatch(Turn& turn) {
  if (!turn.is_open()) return;
  auto& board = turn.board;
  release_scopes(turn);
  std::size_t index = 0;
  while (!turn.state.session.paused && !board.for_agent.empty() && board.agents_at_work < turn.settings().jobs) {
    const auto* stage = pop(turn, board.for_agent, index);
    if (stage != nullptr && !waits_for_provider(turn, index, *stage) && !waits_for_scope(turn, index))
      start_attempt(turn, index, *stage);
  }
  const int gates_at_once = turn.settings().verify_lock ? 1 : std::max(turn.settings().jobs, 2);
  while (!board.for_gate.empty() && board.gates_at_work < gates_at_once) {
    if (const auto* stage = pop(turn, board.for_gate, index)) start_attempt(turn, index, *stage);
  }
}

}  // namespace afk
