#include "engine/turn.hpp"

#include <algorithm>

#include "engine/gates.hpp"

namespace afk {
namespace {

/// After its blockers.
void put_on_the_board(Board& board, const State& state, std::size_t index) {
  const auto& task = state.tasks[index];
  board.ids.note(task.spec.id);
  board.branch_names.note(task.branch().name);
  for (const auto blocker : board.graph.blockers[index])
    board.unmet[index] += is_delivered(state.tasks[blocker].state) && board.unmet[blocker] == 0 ? 0U : 1U;
  if (std::ranges::any_of(task.branches, [](const Branch& branch) { return branch.wanted != branch.exported; })) {
    board.unexported.insert(index);
  }
  if (sets_standards(task)) board.standard_setters.insert(index);
  if (task.assembly.errand) board.on_errands.insert(index);
  if (!task.spec.scope.empty() && !task.is_slice() && !task.runs.empty() && is_in_flight(task.state))
    board.scope_holders.insert(index);
  if (task.publication.is_under_way) board.at_the_forge.insert(index);
  if (task.publication.is_owed) board.owed_to_the_forge.insert(index);
  if (!task.is_listed() || task.spec.done) return;
  board.in_flight += is_in_flight(task.state) ? 1 : 0;
  board.delivered += is_delivered(task.state) && !task.is_slice() ? 1 : 0;
}

}  // namespace

bool sets_standards(const Task& task) { return task.spec.changes_gate || task.needs_own_checks || task.is_outside(); }

Board::Board(const State& state) : graph(state.tasks), unmet(state.tasks.size()) {
  if (state.charter.is_stepwise) std::ranges::fill(graph.chain, 0);
  for (const auto index : graph.order) put_on_the_board(*this, state, index);
  for (const auto& [id, attempt] : state.attempts) remember_run(*this, attempt);
  for (std::size_t index = 0; index < state.decisions.size(); ++index) {
    if (state.decisions[index].status == DecisionStatus::pending) open_questions.insert(index);
  }
  for (const auto& [id, effect] : state.pending) {
    exporting = exporting || std::holds_alternative<ExportBranches>(effect);
    if (const auto* publish = std::get_if<Publish>(&effect); publish != nullptr && !publish->is_interim)
      owed_to_the_forge.erase(publish->task);
    if (!std::holds_alternative<RunAttempt>(effect)) continue;
    if (state.tasks[state.attempts.at(id).task].parked) dismissals[id] = state.session.updated;
    ++(state.attempts.at(id).kind == StageKind::agent ? agents_at_work : gates_at_work);
  }
}

void Board::add_last(const State& state) {
  const auto grown = graph.add_last(state.tasks);
  for (const auto& [index, was] : grown) {
    if (state.charter.is_stepwise) graph.chain[index] = 0;
    for (auto* queue : {&for_agent, &for_gate}) {
      if (queue->erase({-was, index}) > 0) queue->emplace(-graph.chain[index], index);
    }
  }
  if (state.charter.is_stepwise) graph.chain.back() = 0;
  unmet.push_back(0);
  put_on_the_board(*this, state, state.tasks.size() - 1);
}

Task& Turn::edit(std::size_t index) {
  step.changes.tasks.insert(index);
  return state.tasks[index];
}

Plan& Turn::edit_plan(std::size_t index) {
  step.changes.plans.insert(index);
  return edit(index).plan;
}

std::size_t Turn::whole_of(std::size_t index) const {
  return task(index).is_slice() ? board.graph.position.at(task(index).spec.parent) : index;
}

std::size_t Turn::append(Task task) {
  const auto index = state.tasks.size();
  task.branches.front().name = state.charter.branch_prefix + board.branch_names.claim_for(task.spec.id);
  state.tasks.push_back(std::move(task));
  step.changes.new_tasks.push_back(index);
  step.changes.tasks.insert(index);
  board.add_last(state);
  to_advance.push_back(index);
  return index;
}

void Turn::look_afresh() {
  Board fresh(state);
  fresh.suspended = board.suspended;
  fresh.dismissals = board.dismissals;
  fresh.listening_until = board.listening_until;
  board = std::move(fresh);
  to_advance.assign_range(board.graph.order);
}

void Turn::set_state(std::size_t index, TaskState to, std::string reason) {
  if (task(index).state == to && task(index).reason == reason) return;
  auto& changed = edit(index);
  if (changed.is_listed() && is_in_flight(changed.state) != is_in_flight(to)) {
    is_in_flight(to) ? ++board.in_flight : --board.in_flight;
    board.delivered += is_delivered(to) && !changed.is_slice() ? 1 : 0;
  }
  changed.state = to;
  changed.reason = std::move(reason);
}

void Turn::announce(std::size_t index, TaskState to, std::string reason) {
  tell(task(index).spec.id, to == TaskState::running ? reason : cat(name_of(to), ": ", reason));
  set_state(index, to, std::move(reason));
}

void Turn::tell(std::string task_id, std::string text) {
  step.news.push_back({now, std::move(task_id), std::move(text)});
}

void Turn::write_journal(JournalEntry entry) {
  entry.at = now;
  step.changes.journal.push_back(state.journal.size());
  state.journal.push_back(std::move(entry));
}

void Turn::notify(Notify message) {
  message.queued = now;
  if (state.session.reach.telegram) start(message);
  message.medium = Medium::command;
  if (!settings().notify_cmd.empty()) start(std::move(message));
}

void Turn::alert(const std::string& topic, std::string text) {
  if (holds(state.session.alerts, topic)) return;
  state.session.alerts.push_back(topic);
  notify({.text = std::move(text)});
}

void Turn::begin_ending(SessionStatus status, std::string reason) {
  auto& session = state.session;
  if (session.ending) return;
  session.ending = status;
  session.stop_reason = std::move(reason);
  if (status != SessionStatus::completed) tell("", cat("ending: ", session.stop_reason));
  interrupt_attempts();
}

void Turn::interrupt_attempts() {
  for (const auto& [id, effect] : state.pending) {
    if (std::holds_alternative<RunAttempt>(effect)) step.interrupt.push_back(id);
  }
}

void Turn::interrupt_attempt_of(std::size_t index) {
  if (const auto id = task(index).busy_with; id && state.attempts.contains(*id)) step.interrupt.push_back(*id);
}

EffectId Turn::start(Effect effect) {
  const auto id = ++state.session.effects_started;
  state.pending.emplace(id, std::move(effect));
  step.changes.effects_started.push_back(id);
  step.perform.push_back(id);
  return id;
}

std::optional<Effect> Turn::answer(EffectId id) {
  auto found = state.pending.extract(id);
  if (!found) return std::nullopt;
  step.changes.effects_answered.push_back(id);
  return std::move(found.mapped());
}

Duration backoff(int failures) {
  return std::min<Duration>(1s * (1U << static_cast<unsigned>(std::clamp(failures - 1, 0, 10))), 15min);
}

}  // namespace afk
