#include "engine/engine.hpp"

#include <algorithm>

#include "engine/caps.hpp"
#include "engine/controls.hpp"
#include "engine/dispatch.hpp"
#include "engine/exports.hpp"
#include "engine/floor.hpp"
#include "engine/flow.hpp"
#include "engine/grafts.hpp"
#include "engine/integration.hpp"
#include "engine/judge.hpp"
#include "engine/outlook.hpp"
#include "engine/planning.hpp"
#include "engine/publishing.hpp"
#include "engine/questions.hpp"
#include "engine/review.hpp"
#include "engine/seal.hpp"
#include "engine/slices.hpp"
#include "engine/slot_use.hpp"
#include "engine/steering.hpp"
#include "engine/turn.hpp"
#include "engine/verdict.hpp"
#include "model/yield.hpp"

namespace afk {
namespace {

void open(Turn& turn) {
  for (const auto& [id, effect] : turn.state.pending) turn.step.perform.push_back(id);
  if (turn.state.session.ending) turn.interrupt_attempts();
  for (const auto& task : turn.state.tasks) {
    if (task.skipped && task.busy_with) turn.step.interrupt.push_back(*task.busy_with);
  }
  turn.to_advance.assign_range(turn.board.graph.order);
  if (turn.state.is_active()) check_the_record(turn);
}

void wake_sleepers(Turn& turn) {
  auto& asleep = turn.board.asleep;
  while (!asleep.empty() && asleep.begin()->first <= turn.now) {
    turn.to_advance.push_back(asleep.extract(asleep.begin()).value().second);
  }
}

void close(Turn& turn, SessionStatus status) {
  auto& session = turn.state.session;
  if (turn.state.charter.driver == Driver::daemon) close_integration(turn);
  for (std::size_t index = 0; index < turn.state.tasks.size(); ++index) {
    const auto& task = turn.task(index);
    if (!is_in_flight(task.state)) continue;
    keep_for_its_parent(turn, index);
    const auto stage_reached = task.rounds.kept
                                   ? cat("after ", count_of(static_cast<std::size_t>(task.rounds.green), "round"),
                                         "; the last that passed is ", short_commit(task.rounds.kept->commit))
                               : task.has_change() ? "before its work was proven"
                                                   : "before it was done";
    const auto waited = task.state == TaskState::waiting ? cat(", while it waited ", task.reason) : "";
    turn.set_state(index, TaskState::unfinished,
                   cat(status == SessionStatus::stopped ? "the session was stopped " : "the budget ran out ",
                       stage_reached, waited));
  }
  session.status = status;
  session.paused = false;
  session.yield = yield_of(turn.state);
  turn.notify({});
}

bool has_nothing_left(const Turn& turn) {
  return turn.board.in_flight == 0 && !integration_is_owed(turn.state, turn.board) && !owes_the_forge(turn);
}

/// Why the tasks that are left can never go on in this session, once nothing else is under way.
std::optional<std::string> standstill(const Turn& turn) {
  const auto& board = turn.board;
  const auto& session = turn.state.session;
  const auto is_work = [](const auto& entry) {
    return !std::holds_alternative<Notify>(entry.second) && !std::holds_alternative<ExportBranches>(entry.second);
  };
  if (!turn.is_open() || !board.for_gate.empty() || !board.at_the_forge.empty() || owes_the_forge(turn) ||
      std::ranges::any_of(turn.state.pending, is_work))
    return std::nullopt;
  if (!board.for_agent.empty()) return reached_cap(turn.state);
  const auto away = std::ranges::min_element(session.outages, {}, [](const auto& entry) { return entry.second.until; });
  // A wait that afkd chose itself is no word from the provider.
  if (!board.open_questions.empty() || board.asleep.empty() || board.asleep.begin()->first < session.deadline ||
      away == session.outages.end() || !away->second.is_stated) {
    return std::nullopt;
  }
  return cat(away->second.reason, " until ", format_time(away->second.until, "%a %H:%M", turn.state.charter.utc_offset),
             ", which is past the deadline");
}

/// What was delivered still gets its verdict, which costs nothing.
void end_at_a_standstill(Turn& turn) {
  turn.board.is_at_a_standstill = standstill(turn).has_value();
  if (!turn.board.is_at_a_standstill) return;
  consider_integration(turn);
  if (const auto why = standstill(turn)) turn.begin_ending(SessionStatus::expired, cat("Budget exhausted: ", *why));
}

/// What follows from any event: tasks move on, free slots fill, and the session ends when nothing is left.
void carry_on(Turn& turn) {
  auto& session = turn.state.session;
  const auto advance_all = [&] {
    while (!turn.to_advance.empty()) {
      const auto index = turn.to_advance.front();
      turn.to_advance.pop_front();
      advance(turn, index);
      open_continuations(turn);
    }
  };
  wake_sleepers(turn);
  mind_questions(turn);
  advance_all();
  if (!spent_budget(turn.state, turn.now)) consider_integration(turn);
  advance_all();

  const bool is_agents = turn.state.charter.driver == Driver::agent;
  if (!is_agents && has_nothing_left(turn) && !waits_to_ship(turn)) {
    turn.begin_ending(SessionStatus::completed, "every task has ended");
  } else if (const auto spent = spent_budget(turn.state, turn.now)) {
    turn.begin_ending(SessionStatus::expired, cat("Budget exhausted: ", *spent));
  }
  if (session.ending) {
    mind_questions(turn);
    turn.to_advance.append_range(turn.board.at_the_forge);
    advance_all();
  } else if (is_agents) {
    watch_the_agent(turn);
  }
  dispatch(turn);
  end_at_a_standstill(turn);
  export_branches(turn);
  tell_the_forge(turn);
  if (session.ending && !turn.state.has_work_pending() && !owes_the_forge(turn) &&
      !export_is_due(turn.state, turn.board))
    close(turn, *session.ending);
}

}  // namespace

Engine::Engine(State state) : state_(std::move(state)), board_(std::make_unique<Board>(state_)) {}
Engine::Engine(Engine&&) noexcept = default;
Engine& Engine::operator=(Engine&&) noexcept = default;
Engine::~Engine() = default;

Step Engine::step(const Event& event, Time now) {
  Turn turn{state_, *board_, now};
  if (state_.is_active()) {
    account_for_slots(turn);
    state_.session.updated = now;
  }
  std::visit(Match{
                 [&](const Opened&) { open(turn); },
                 [](const TimePassed&) {},
                 [&](const Suspended&) {
                   board_->suspended = true;
                   turn.interrupt_attempts();
                 },
                 [&](const AttemptEnded& ended) { on_attempt_ended(turn, ended); },
                 [&](const Combined& combined) { on_combined(turn, combined); },
                 [&](const BranchesExported& exported) { on_branches_exported(turn, exported); },
                 [&](const auto& other) { on(turn, other); },
             },
             event);
  if (state_.is_active()) carry_on(turn);
  for (const auto index : turn.step.changes.tasks) {
    if (sets_standards(state_.tasks[index])) board_->standard_setters.insert(index);
  }
  return std::move(turn.step);
}

void Engine::listen_until(Time time) { board_->listening_until = time; }

void Engine::hear_from_agent(Time now, bool is_tick) {
  state_.session.last_heard = now;
  if (is_tick) state_.session.last_tick = now;
}

const std::set<std::size_t>& Engine::standard_setters() const { return board_->standard_setters; }

Outlook Engine::outlook() const { return outlook_of(state_, *board_); }

std::optional<Time> Engine::wake_at() const {
  const auto& session = state_.session;
  if (session.status != SessionStatus::active) return std::nullopt;
  std::vector<Time> times;
  if (export_is_due(state_, *board_)) times.push_back(board_->next_export);
  if (!session.ending) {
    times.push_back(session.deadline);
    for (const auto index : board_->open_questions)
      times.push_back(std::max(state_.decisions[index].expires, board_->listening_until));
    for (const auto& [id, time] : board_->dismissals) times.push_back(time);
    if (state_.charter.driver == Driver::agent) times.push_back(next_look_at_the_agent(state_));
    if (!board_->asleep.empty()) times.push_back(board_->asleep.begin()->first);
    if (board_->reserved_until) times.push_back(*board_->reserved_until);
    if (last_call(state_) > session.updated) times.push_back(last_call(state_));
  }
  if (times.empty()) return std::nullopt;
  return std::ranges::min(times);
}

}  // namespace afk
