#include "engine/dispatch.hpp"

#include <algorithm>

#include "engine/prompt.hpp"
#include "engine/stages.hpp"

namespace afk {
namespace {

const std::string& either(const std::string& first, const std::string& second) {
  return first.empty() ? second : first;
}

void start_attempt(Turn& turn, std::size_t index) {
  const auto& settings = turn.settings();
  auto& task = turn.edit(index);
  const auto& stage = *next_stage(turn.state.charter, task);
  Attempt attempt{.task = index,
                  .stage = stage.name,
                  .kind = stage.kind,
                  .number = task.runs[stage.name] + 1,
                  .started = turn.now,
                  .start_commit = task.work.commit};
  RunAttempt run{.timeout = task.spec.timeout.value_or(settings.timeout), .fresh_worktree = task.is_integration()};
  std::string doing;
  if (stage.kind == StageKind::agent) {
    ++turn.board.agents_at_work;
    attempt.agent = agent_for(settings, task.spec);
    run.prompt = write_prompt(turn.state, turn.board.graph, index, stage);
    run.model = either(task.spec.model, settings.model);
    run.effort = either(task.spec.effort, settings.effort);
    doing = stage.produces == Product::change ? cat("attempt ", attempt.number, " of ", settings.max_attempts)
                                              : cat("round ", attempt.number);
  } else {
    ++turn.board.gates_at_work;
    attempt.commands = gate_commands(settings, task.spec);
    // A task's own limit is meant for its agent; a short one must not cut the project's gate off.
    run.timeout = std::max(run.timeout, settings.timeout);
    doing = cat(quote_commands(attempt.commands), " on ", short_commit(task.work.commit));
  }
  attempt.id = turn.start(std::move(run));
  task.busy_with = attempt.id;
  task.parked = false;
  turn.step.changes.attempts.insert(attempt.id);
  turn.announce(index, TaskState::running, cat(stage.name, ": ", doing));
  turn.state.attempts.emplace(attempt.id, std::move(attempt));
}

/// Puts the task to sleep if its agent's provider is known to be away.
bool waits_for_provider(Turn& turn, std::size_t index) {
  const auto& outages = turn.state.session.outages;
  const auto found = outages.find(agent_for(turn.settings(), turn.task(index).spec));
  if (found == outages.end() || found->second.until <= turn.now) return false;
  const auto& outage = found->second;
  turn.board.asleep.emplace(outage.until, index);
  turn.set_state(index, TaskState::waiting,
                 cat("for the provider until ", format_time(outage.until, "%H:%M:%S", turn.state.charter.utc_offset),
                     ": ", outage.reason));
  return true;
}

std::size_t pop(Board::Queue& queue) { return queue.extract(queue.begin()).value().second; }

}  // namespace

void dispatch(Turn& turn) {
  if (!turn.is_open()) return;
  auto& board = turn.board;
  while (!turn.state.session.paused && !board.for_agent.empty() && board.agents_at_work < turn.settings().jobs) {
    if (const auto index = pop(board.for_agent); !waits_for_provider(turn, index)) start_attempt(turn, index);
  }
  const int gates_at_once = turn.settings().verify_lock ? 1 : std::max(turn.settings().jobs, 2);
  while (!board.for_gate.empty() && board.gates_at_work < gates_at_once) start_attempt(turn, pop(board.for_gate));
}

}  // namespace afk
