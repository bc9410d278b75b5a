#include "engine/seal.hpp"

#include "engine/flow.hpp"
#include "engine/questions.hpp"
#include "engine/stages.hpp"
#include "model/cargo.hpp"

namespace afk {

bool waits_for_validation(Turn& turn, std::size_t index) {
  if (turn.task(index).unvalidated.empty() || turn.task(index).assembly.errand) return false;
  auto& task = turn.edit(index);
  auto question = task.unvalidated.front();
  const auto asked = turn.state.find_decision(question.id);
  if (!asked || turn.state.decisions[*asked].status == DecisionStatus::withdrawn) {
    // It is an earlier session's, or an earlier try's, so it can no longer be answered under its old id.
    task.unvalidated.erase(task.unvalidated.begin());
    question.task = index;
    question.status = DecisionStatus::pending;
    on(turn, Asked{question});
    turn.to_advance.push_back(index);
  } else if (turn.state.decisions[*asked].status == DecisionStatus::pending) {
    turn.set_state(index, TaskState::waiting, cat("for your answer to question ", question.id, ": ", question.title));
  } else {
    settle(turn, index, TaskState::deferred,
           cat(pipeline_of(turn.state.charter, task).seals ? "NO-GO: " : "", "it needs your answer to question ",
               question.id, ": ", question.title));
  }
  return true;
}

std::optional<Task> continuation_of(const Settings& settings, const std::vector<Task>& tasks, const Task& sealed,
                                    const Plan& plan) {
  if (!settings.continue_sequence || plan.continuations.empty() || sealed.spec.position >= settings.max_workspaces)
    return std::nullopt;
  const auto& recorded = plan.continuations.front();
  Task next{{}, recorded, cat(sealed.fingerprint, '>', recorded.id)};
  UniqueNames ids('-');
  for (const auto& task : tasks) ids.note(task.spec.id);
  next.spec.id = ids.claim(recorded.id);
  next.spec.blocked_by = {sealed.spec.id};
  next.spec.position = sealed.spec.position + 1;
  next.plan.continuations.assign(plan.continuations.begin() + 1, plan.continuations.end());
  next.plan.inherited_continuations = next.plan.continuations.size();
  return next;
}

void open_continuations(Turn& turn) {
  for (const auto index : std::exchange(turn.sealed, {})) {
    auto next = continuation_of(turn.settings(), turn.state.tasks, turn.task(index), turn.task(index).plan);
    if (!next || turn.state.session.ending) continue;
    turn.write_journal(
        {.task = next->spec.id,
         .title = cat("Opened workspace ", next->spec.position, " of at most ", turn.settings().max_workspaces),
         .rationale = cat(turn.task(index).spec.id, " was sealed with a GO, and stays unshipped."),
         .outcome = next->spec.title});
    turn.append(std::move(*next));
  }
}

bool waits_to_ship(Turn& turn) {
  const auto& state = turn.state;
  if (!state.charter.asks_to_ship || !state.session.reach.telegram || state.session.ending) return false;
  const auto asked = std::ranges::find(state.decisions, Topic::ship, &Decision::topic);
  if (asked != state.decisions.end()) return asked->status == DecisionStatus::pending && state.session.shipped.empty();
  const auto cargo = cargo_of(state);
  if (cargo.commit.empty()) return false;
  on(turn, Asked{{.topic = Topic::ship,
                  .title = cat("Ship ", state.tasks[cargo.tasks.front()].spec.title, '?'),
                  .context = cat("A GO will ", describe_shipping(state, cargo), '.'),
                  .options = {{cat(verb::go), "ship it"}}}});
  return true;
}

void start_shipping(Turn& turn) {
  if (!turn.state.session.ending) turn.start(Ship{cargo_of(turn.state).commit});
}

void on(Turn& turn, const Shipped& event) {
  if (event.id != 0 && !turn.answer(event.id)) return;
  auto& session = turn.state.session;
  session.ship_problem = event.result ? "" : event.result.error().what();
  if (event.result) session.shipped = *event.result;
  const auto outcome = event.result ? session.shipped : cat("not shipped: ", session.ship_problem);
  turn.tell("", outcome);
  turn.write_journal({.kind = DecisionClass::one_way_door_escalated,
                      .title = "Ship",
                      .chosen = cat(verb::go),
                      .rationale = "Its owner said GO.",
                      .outcome = outcome});
}

}  // namespace afk
