#include "engine/engine.hpp"

#include <algorithm>

#include "engine/dispatch.hpp"
#include "engine/exports.hpp"
#include "engine/flow.hpp"
#include "engine/integration.hpp"
#include "engine/judge.hpp"
#include "engine/turn.hpp"

namespace afk {
namespace {

void interrupt_attempts(Turn& turn) {
  for (const auto& [id, effect] : turn.state.pending) {
    if (std::holds_alternative<RunAttempt>(effect)) turn.step.interrupt.push_back(id);
  }
}

void begin_ending(Turn& turn, SessionStatus status, std::string reason) {
  auto& session = turn.state.session;
  if (session.ending) return;
  session.ending = status;
  session.stop_reason = std::move(reason);
  if (status != SessionStatus::completed) turn.tell("", cat("ending: ", session.stop_reason));
  interrupt_attempts(turn);
}

void open(Turn& turn) {
  for (const auto& [id, effect] : turn.state.pending) turn.step.perform.push_back(id);
  if (turn.state.session.ending) interrupt_attempts(turn);
  turn.to_advance.assign(turn.board.graph.order.begin(), turn.board.graph.order.end());
}

void wake_sleepers(Turn& turn) {
  auto& asleep = turn.board.asleep;
  while (!asleep.empty() && asleep.begin()->first <= turn.now) {
    turn.to_advance.push_back(asleep.extract(asleep.begin()).value().second);
  }
}

void close(Turn& turn, SessionStatus status) {
  auto& session = turn.state.session;
  close_integration(turn);
  for (std::size_t index = 0; index < turn.state.tasks.size(); ++index) {
    const auto& task = turn.task(index);
    if (!is_in_flight(task.state)) continue;
    const auto* stage_reached = task.has_change() ? "before its work was proven" : "before it was done";
    const auto waited = task.state == TaskState::waiting ? cat(", while it waited ", task.reason) : "";
    turn.set_state(index, TaskState::unfinished,
                   cat(status == SessionStatus::stopped ? "the session was stopped " : "the time ran out ",
                       stage_reached, waited));
  }
  session.status = status;
}

/// What follows from any event: tasks move on, free slots fill, and the session ends when nothing is left.
void carry_on(Turn& turn) {
  auto& session = turn.state.session;
  wake_sleepers(turn);
  for (; !turn.to_advance.empty(); turn.to_advance.pop_front()) advance(turn, turn.to_advance.front());

  if (turn.board.in_flight == 0 && !integration_is_owed(turn.state, turn.board)) {
    begin_ending(turn, SessionStatus::completed, "every task has ended");
  } else if (turn.now >= session.deadline) {
    begin_ending(
        turn, SessionStatus::expired,
        cat("Budget exhausted: the ", format_duration(session.deadline - turn.state.charter.created), " are spent"));
  }
  consider_integration(turn);
  dispatch(turn);
  export_branches(turn);
  if (session.ending && turn.state.pending.empty() && !export_is_due(turn.state, turn.board))
    close(turn, *session.ending);
}

}  // namespace

Engine::Engine(State state) : state_(std::move(state)), board_(std::make_unique<Board>(state_)) {}
Engine::Engine(Engine&&) noexcept = default;
Engine& Engine::operator=(Engine&&) noexcept = default;
Engine::~Engine() = default;

Step Engine::step(const Event& event, Time now) {
  if (state_.session.status != SessionStatus::active) return {};
  Turn turn{state_, *board_, now};
  state_.session.updated = now;
  std::visit(Match{
                 [&](const Opened&) { open(turn); },
                 [](const TimePassed&) {},
                 [&](const StopRequested& stop) { begin_ending(turn, SessionStatus::stopped, stop.reason); },
                 [&](const Suspended&) {
                   board_->suspended = true;
                   interrupt_attempts(turn);
                 },
                 [&](const AttemptEnded& ended) { on_attempt_ended(turn, ended); },
                 [&](const Combined& combined) { on_combined(turn, combined); },
                 [&](const BranchesExported& exported) { on_branches_exported(turn, exported); },
             },
             event);
  carry_on(turn);
  return std::move(turn.step);
}

std::optional<Time> Engine::wake_at() const {
  const auto& session = state_.session;
  if (session.status != SessionStatus::active) return std::nullopt;
  std::vector<Time> times;
  if (export_is_due(state_, *board_)) times.push_back(board_->next_export);
  if (!session.ending) {
    times.push_back(session.deadline);
    if (!board_->asleep.empty()) times.push_back(board_->asleep.begin()->first);
    if (last_call(state_) > session.updated) times.push_back(last_call(state_));
  }
  if (times.empty()) return std::nullopt;
  return std::ranges::min(times);
}

}  // namespace afk
