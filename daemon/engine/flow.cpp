#include "engine/flow.hpp"

#include <algorithm>

#include "engine/corrections.hpp"
#include "engine/delivery.hpp"
#include "engine/errands.hpp"
#include "engine/floor.hpp"
#include "engine/gates.hpp"
#include "engine/grafts.hpp"
#include "engine/integration.hpp"
#include "engine/overlap.hpp"
#include "engine/publishing.hpp"
#include "engine/questions.hpp"
#include "engine/rounds.hpp"
#include "engine/seal.hpp"
#include "engine/slices.hpp"
#include "engine/stages.hpp"

namespace afk {
namespace {

constexpr int most_faults = 3;

void release_dependants(Turn& turn, std::size_t index) {
  for (Indexes open{index}; !open.empty();) {
    const auto blocker = open.back();
    open.pop_back();
    for (const auto dependant : turn.board.graph.dependants[blocker]) {
      if (--turn.board.unmet[dependant] == 0 && was_finished(turn.task(dependant))) open.push_back(dependant);
      turn.to_advance.push_back(dependant);
    }
  }
}

void block_dependants(Turn& turn, std::size_t index) {
  const auto& culprit = turn.task(index);
  const auto cause =
      cat(culprit.spec.id, culprit.state == TaskState::failed ? ", which " : ", which is ", name_of(culprit.state));
  std::set<std::size_t> passed_through;
  for (Indexes open{index}; !open.empty();) {
    const auto blocker = open.back();
    open.pop_back();
    for (const auto dependant : turn.board.graph.dependants[blocker]) {
      if (was_finished(turn.task(dependant))) {
        if (passed_through.insert(dependant).second) open.push_back(dependant);
      } else if (is_in_flight(turn.task(dependant).state)) {
        const auto through = blocker == index ? "" : cat(turn.task(blocker).spec.id, ", and through it ");
        turn.announce(dependant, TaskState::blocked, cat("it needs ", through, cause));
        turn.interrupt_attempt_of(dependant);
        open.push_back(dependant);
      }
    }
  }
}

/// No agent is paid to work on a base that was red already, unless that is the night's job.
void on_base_gated(Turn& turn, const Task& base) {
  const bool goes_on = is_delivered(base.state) || turn.settings().allow_red_base;
  for (const auto index : turn.board.graph.order) {
    if (!turn.task(index).is_listed() || !is_in_flight(turn.task(index).state)) continue;
    goes_on ? turn.to_advance.push_back(index) : turn.set_state(index, TaskState::blocked, "the base fails the gate");
  }
  if (!goes_on) turn.begin_ending(SessionStatus::completed, cat("the base is red: ", base.reason));
}

/// True when it must wait, or has been dealt with.
bool is_held_up(Turn& turn, std::size_t index) {
  const auto& task = turn.task(index);
  if (task.is_lost) start_over(turn, index);
  follow_its_blockers(turn, index);
  if (task.skipped) {
    settle(turn, index, TaskState::unfinished, "its owner skipped it");
  } else if (task.is_slice() && !is_wanted_by_its_parent(turn, index)) {
    settle(turn, index, TaskState::unfinished, cat(task.spec.parent, " went on or ended without it"));
  } else if (turn.board.unmet[index] > 0 && !may_start_early(turn, index)) {
    if (turn.board.scope_holders.contains(index)) turn.board.awaiting_blockers.insert(index);
    turn.set_state(index, TaskState::pending, cat("it needs ", list_some(task.spec.blocked_by)));
  } else if (const auto* base = turn.state.base_task();
             task.is_listed() && base != nullptr && is_in_flight(base->state)) {
    turn.set_state(index, TaskState::pending, "the base is gated first");
  } else if (task.parked && waits_for_its_owner(turn, index)) {
    return true;
  } else if (!task.last_red.empty()) {
    settle(turn, index, TaskState::failed, std::exchange(turn.edit(index).last_red, {}));
  } else if (task.not_before > turn.now && !(turn.state.session.ending && task.publication.is_under_way)) {
    turn.board.asleep.emplace(task.not_before, index);
  } else {
    return false;
  }
  return true;
}

void queue(Turn& turn, std::size_t index, const Stage& stage) {
  const bool is_agent = stage.kind == StageKind::agent;
  (is_agent ? turn.board.for_agent : turn.board.for_gate).emplace(-turn.board.graph.chain[index], index);
  turn.set_state(index, is_agent ? TaskState::pending : TaskState::running,
                 is_agent ? cat("ready to ", stage.name, " when an agent is free") : "in line for the gate");
}

/// For a task whose every stage has passed. True when it has stages to go through again.
bool finish(Turn& turn, std::size_t index) {
  if (starts_another_round(turn, index)) return true;
  if (waits_for_validation(turn, index)) return false;
  weigh_doubts(turn, index);
  if (is_done_publishing(turn, index)) deliver(turn, index);
  return false;
}

void ask_to_run_again(Turn& turn, std::size_t index, const Stage& stage) {
  on(turn, Asked{{.topic = Topic::spent_stage,
                  .task = index,
                  .title = cat("Run ", stage.name, " again?"),
                  .context = cat("It may run only once, and has, but ", turn.task(index).spec.id, " needs it again."),
                  .options = {{"A", "run it again"}, {"B", "give the task up"}}}});
}

/// True when that took no attempt, so that the task can move on at once.
bool take_up(Turn& turn, std::size_t index, const Stage& stage) {
  const auto& task = turn.task(index);
  const bool is_agents = stage.kind == StageKind::agent;
  const bool has_corrections = pipeline_of(turn.state.charter, task).corrections > 0;
  const int extra_rounds = has_corrections ? 0 : task.attempts - task.attempts_forgiven;
  const auto cap = turn.settings().max_task_cost;
  if (stage.gives_verdict() && task.rounds_used(stage.name) >= stage.rounds + extra_rounds) {
    turn.edit(index).evidence.push_back({stage.name,
                                         true,
                                         task.work.tree,
                                         {},
                                         task.evidence.back().attempt,
                                         cat("the ", stage.name, " used up its rounds")});
  } else if (is_agents && (has_corrections || stage.plans()) && task.rounds_used(stage.name) >= stage.rounds) {
    settle(turn, index, TaskState::failed,
           cat(stage.name, " used up its ", count_of(static_cast<std::size_t>(stage.rounds), "round"),
               task.findings.empty() ? "" : cat(", with this still open: ", task.findings.back().title)));
  } else if (const auto* run = is_agents ? nullptr : earlier_run(turn, task, stage)) {
    rule_on_gate(turn, index, stage, *run);
  } else if (is_agents && cap > 0 && task.charged_usd > cap - 1e-6) {
    settle(turn, index, TaskState::unfinished, cat("it reached the $", format_number(cap), " that one task may cost"));
  } else if (stage.once && holds(task.spent, stage.name)) {
    ask_to_run_again(turn, index, stage);
  } else {
    queue(turn, index, stage);
    return false;
  }
  return true;
}

}  // namespace

void advance(Turn& turn, std::size_t index) {
  const auto& task = turn.task(index);
  // What it was queued for may have been answered meanwhile, by another task's gate on the same tree.
  for (auto* queue : {&turn.board.for_agent, &turn.board.for_gate})
    queue->erase({-turn.board.graph.chain[index], index});
  turn.board.behind_scopes.erase(index);
  turn.board.awaiting_blockers.erase(index);
  while (is_in_flight(task.state) && !task.busy_with && !is_held_up(turn, index)) {
    // A slice gets its base from its parent, when its turn comes.
    if (task.base.empty() && turn.is_open() && task.is_whole()) find_base(turn, index);
    if (task.base.empty() || takes_up_saved_work(turn, index)) return;
    const auto* stage = next_stage(turn.state, task);
    if (is_building(turn, index, stage) || waits_for_inspection(turn, index)) return;
    const bool judges = stage == nullptr || stage->kind == StageKind::gate || stage->gives_verdict();
    if (judges && !keeps_its_bounds(turn, index)) continue;
    if (waits_for_its_blockers(turn, index, stage) && stage != nullptr) return;
    if (judges) lend(turn, index, stage);
    if (turn.board.awaiting_blockers.contains(index)) return;
    if (!(stage == nullptr ? finish(turn, index) : take_up(turn, index, *stage))) return;
  }
}

void on_combined(Turn& turn, const Combined& event) {
  const auto effect = turn.answer(event.id);
  if (!effect) return;
  const auto index = std::get<Combine>(*effect).task;
  turn.edit(index).busy_with.reset();
  turn.to_advance.push_back(index);
  if (turn.task(index).state == TaskState::blocked) return;
  if (!event.result) return on_infrastructure_fault(turn, index, event.result.error().what());
  turn.task(index).is_integration() ? take_combination(turn, *event.result)
                                    : take_blockers_combination(turn, index, *event.result);
}

bool has_attempts_left(const Turn& turn, const Task& task) {
  return !task.assembly.errand && (pipeline_of(turn.state.charter, task).corrections > 0 ||
                                   task.attempts - task.attempts_forgiven < turn.settings().max_attempts);
}

void send_back(Turn& turn, std::size_t index, const Stage& from, Finding finding) {
  recall_the_loan(turn, index);
  auto& task = turn.edit(index);
  const auto& pipeline = pipeline_of(turn.state.charter, task);
  auto why = finding.title;
  const bool has_an_owner = !finding.owner.empty() && !task.assembly.errand;
  if (has_an_owner && pipeline.corrections > 0) {
    if (!gets_a_correction(turn, index, finding)) settle(turn, index, TaskState::failed, exhausted(pipeline, why));
    return;
  }
  if (has_an_owner) add_finding(task, std::move(finding));
  if (has_an_owner && has_attempts_left(turn, task)) return turn.tell(task.spec.id, why);
  if (has_an_owner) why += cat(", after ", count_of(static_cast<std::size_t>(task.attempts), "attempt"));
  if (pipeline.repeats() && !task.carried.is_made) return lose_the_round(turn, index, why);
  if (!from.asks_on_red) return settle(turn, index, TaskState::failed, why);
  task.last_red = why;
  on(turn, Asked{{.kind = DecisionClass::threshold_red_escalated,
                  .topic = Topic::red_gate,
                  .task = index,
                  .title = cat(task.spec.title, " is red"),
                  .context = cat(why, ". ROLLBACK leaves it out and goes on; STOP ends the session."),
                  .options = {{"A", "ROLLBACK"}, {"B", cat(verb::stop)}},
                  .pick = "A",
                  .fallback = "A"}});
}

void settle(Turn& turn, std::size_t index, TaskState state, std::string reason) {
  const auto& task = turn.task(index);
  if (task.assembly.errand)
    return finish_errand(turn, index, state == TaskState::proven || state == TaskState::unchanged, reason);
  if (task.is_integration()) return take_probe(turn, is_delivered(state), reason);
  if (!is_delivered(state)) recall_the_loan(turn, index);
  turn.announce(index, state, std::move(reason));
  if (task.is_base()) return on_base_gated(turn, task);
  owe_the_forge(turn, index);
  tell_the_family(turn, index);
  if (is_delivered(state) && !task.loan.commit.empty()) tell_its_borrowers(turn, index);
  is_delivered(state) ? release_dependants(turn, index) : block_dependants(turn, index);
}

void reopen(Turn& turn, std::size_t index, std::string reason) {
  if (const auto whole = turn.whole_of(index); whole != index && turn.task(whole).can_be_retried())
    reopen(turn, whole, cat("its slice ", turn.task(index).spec.id, " goes on"));
  turn.announce(index, TaskState::pending, std::move(reason));
  turn.to_advance.push_back(index);
  // In this order a task's blockers are settled before it is.
  std::vector<bool> is_lost(turn.state.tasks.size());
  for (const auto other : turn.board.graph.order) {
    const auto& task = turn.task(other);
    const bool is_behind_a_loss =
        std::ranges::any_of(turn.board.graph.blockers[other], [&](std::size_t blocker) { return is_lost[blocker]; });
    if (task.state == TaskState::blocked && !is_behind_a_loss && turn.board.unmet[other] > 0) {
      turn.set_state(other, TaskState::pending, "");
      turn.to_advance.push_back(other);
    }
    is_lost[other] = was_finished(task) ? is_behind_a_loss : !is_in_flight(task.state) && !is_delivered(task.state);
  }
}

void on_infrastructure_fault(Turn& turn, std::size_t index, const std::string& cause) {
  auto& task = turn.edit(index);
  if (turn.state.session.hold.empty() && ++task.faults >= most_faults) {
    const auto why = cat("could not be run, ", most_faults, " times in a row: ", cause);
    if (task.is_integration() && !task.assembly.errand)
      return abandon_integration(turn, "was not gated: the integration " + why);
    return settle(turn, index, TaskState::failed, "it " + why);
  }
  task.not_before = turn.now + backoff(task.faults);
  turn.announce(index, TaskState::pending, cat("trying again in ", format_duration(backoff(task.faults)), ": ", cause));
}

}  // namespace afk
