#include "engine/judge.hpp"

#include <algorithm>

#include "engine/caps.hpp"
#include "engine/corrections.hpp"
#include "engine/exports.hpp"
#include "engine/flow.hpp"
#include "engine/gates.hpp"
#include "engine/planning.hpp"
#include "engine/review.hpp"
#include "engine/rounds.hpp"
#include "engine/stages.hpp"

namespace afk {
namespace {

constexpr Duration between_tries_at_a_login = 5min;

void note_outage(Turn& turn, const Attempt& attempt) {
  const auto& seen = attempt.seen;
  auto& outage = turn.state.session.outages[attempt.provider];
  // Agents that ran side by side all report the same outage.
  if (outage.until <= turn.now) outage.until = turn.now + backoff(++outage.strikes);
  outage.until = std::max(outage.until, seen.retry_at.value_or(Time{}));
  if (seen.needs_owner) outage.until = std::max(outage.until, turn.now + between_tries_at_a_login);
  outage.is_stated = seen.retry_at == outage.until;
  outage.reason = seen.detail;
  if (outage.until - turn.now >= 1min)
    turn.alert(cat(seen.needs_owner ? "login " : "provider ", attempt.provider),
               cat("Stuck: ", seen.detail, ". afkd keeps trying."));
  turn.tell(turn.task(attempt.task).spec.id,
            cat(seen.detail, "; no attempt charged, trying again in ", format_duration(outage.until - turn.now)));
}

/// Work that was there before the review comments is no answer to them.
bool has_made_a_change(const State& state, std::size_t index) {
  const auto& task = state.tasks[index];
  const auto is_its_edit = [&](const auto& entry) {
    return entry.second.task == index && entry.second.files.count > 0;
  };
  const bool owes_an_answer =
      task.publication.comments_given != task.publication.comments_answered && !task.assembly.errand;
  return task.has_change() && (!owes_an_answer || std::ranges::any_of(state.attempts, is_its_edit));
}

void rule_on_change(Turn& turn, const Stage& stage, Attempt& attempt) {
  auto& task = turn.edit(attempt.task);
  const bool ended_normally = attempt.seen.ending == Ending::normal;
  const auto record = [&](bool passed, std::string doubt) {
    task.evidence.push_back({stage.name, passed, task.work.tree, {}, attempt.id, std::move(doubt)});
    if (passed) std::erase_if(task.findings, [&](const Finding& finding) { return finding.owner == stage.name; });
  };
  const auto& until = pipeline_of(turn.state.charter, task).repeat_until;
  const auto said = trim(attempt.seen.final_message);
  if (!task.assembly.errand && stage.need != Need::optional) ++task.attempts;
  if (ended_normally && (stage.need != Need::optional || task.summary.empty()))
    task.summary = cat(task.carried.is_made ? shorten(task.summary, 1500) + "\n\n" : "", keep_end(said, 1500));
  task.rounds.is_last = ended_normally && !until.empty() && last_line(said) == until;
  if (task.rounds.is_last) ask_for_a_last_verdict(turn.state.charter, task);
  if (ended_normally && (has_made_a_change(turn.state, attempt.task) || has_claimed(stage, attempt) ||
                         task.rounds.is_last || stage.need == Need::optional)) {
    attempt.conclude(Outcome::done, task.has_change() || stage.need == Need::optional
                                        ? "the agent finished"
                                        : "the agent said that it was already done");
    record(true, "");
    return pass_remarks_on(turn, attempt);
  }
  const auto why =
      ended_normally ? "the agent changed nothing" : cat("the agent did not finish (", attempt.seen.detail, ')');
  attempt.conclude(Outcome::work_failed, why);
  // What it left may be whole, so at the last the gate gets to see it. It can never be called proven.
  const bool has_something_new = task.has_change() && (!task.rounds.kept || task.rounds.kept->tree != task.work.tree);
  if (has_something_new && !task.assembly.errand && !has_attempts_left(turn, task)) return record(true, why);
  record(false, "");
  send_back(turn, attempt.task, stage, {stage.name, why, ended_normally ? task.summary : attempt.seen.excerpt});
}

void rule_on_run(Turn& turn, const Stage& stage, Attempt& attempt) {
  auto& task = turn.edit(attempt.task);
  auto& session = turn.state.session;
  task.faults = 0;
  ++task.runs[stage.name];
  if (stage.kind == StageKind::agent) {
    // An agent that was under way before the provider went says nothing of its return.
    if (const auto outage = session.outages.find(attempt.provider);
        outage != session.outages.end() && outage->second.until <= turn.now) {
      session.outages.erase(outage);
      turn.clear_alert("provider " + attempt.provider);
      turn.clear_alert("login " + attempt.provider);
    }
    if (stage.plans()) return rule_on_plan(turn, stage, attempt);
    return stage.makes_change() ? rule_on_change(turn, stage, attempt) : rule_on_verdict(turn, stage, attempt);
  }
  session.longest_gate = std::max(session.longest_gate, attempt.ended - attempt.started);
  const bool passed = attempt.seen.ending == Ending::normal;
  attempt.conclude(passed ? Outcome::done : Outcome::work_failed,
                   passed ? "the gate passed" : cat("the gate failed: ", attempt.seen.detail));
  excuse_usual_lapses(turn, attempt);
  remember_run(turn.board, attempt);
  rule_on_gate(turn, attempt.task, stage, attempt);
}

void rule(Turn& turn, Attempt& attempt) {
  const auto& task = turn.task(attempt.task);
  const auto& stage = stage_named(turn.state.charter, task, attempt.stage);
  const auto& seen = attempt.seen;
  // On a full disk anything can fail, and none of it says anything of the work.
  const bool is_excused = !turn.state.session.hold.empty() && seen.ending != Ending::normal;
  if (task.parked || task.skipped || task.is_lost || task.is_recalled || task.state == TaskState::blocked ||
      is_excused || seen.ending == Ending::interrupted || seen.ending == Ending::out_of_share) {
    attempt.conclude(Outcome::interrupted, task.parked ? "it put a question to its owner" : seen.detail);
  } else if (seen.ending == Ending::provider_unavailable) {
    attempt.conclude(Outcome::infrastructure_failed, seen.detail);
    note_outage(turn, attempt);
  } else if (seen.ending == Ending::broken || (seen.ending == Ending::setup_failed && stage.kind == StageKind::agent)) {
    attempt.conclude(Outcome::infrastructure_failed, seen.detail);
    on_infrastructure_fault(turn, attempt.task, seen.detail);
  } else {
    rule_on_run(turn, stage, attempt);
  }
}

void keep_harvest(Turn& turn, Attempt& attempt, const Harvest& harvest) {
  auto& task = turn.edit(attempt.task);
  attempt.end_commit = harvest.work.commit;
  attempt.files = harvest.files;
  // A planner's edits are nobody's plan, but are not thrown away.
  if (stage_named(turn.state.charter, task, attempt.stage).plans()) {
    if (harvest.files.count > 0) want_aside(turn, attempt.task, harvest.work.shown());
    if (task.work.tree.empty() && harvest.files.count == 0) task.work.tree = harvest.work.tree;
    return;
  }
  task.work = harvest.work;
  task.has_dropped_work = task.has_dropped_work || harvest.has_dropped_work;
  if (task.assembly.errand) return;
  if (task.has_change() || !task.branch().wanted.empty()) want_branch(turn, attempt.task, task.work.shown());
  for (const auto& commit : harvest.asides) want_aside(turn, attempt.task, commit);
}

}  // namespace

void on_attempt_ended(Turn& turn, const AttemptEnded& event) {
  if (!turn.answer(event.id)) return;
  auto& attempt = turn.state.attempts.at(event.id);
  turn.step.changes.attempts.insert(event.id);
  attempt.ended = turn.now;
  if (event.seen.waited > 0ms) attempt.started = std::min(attempt.started + event.seen.waited, attempt.ended);
  attempt.seen = event.seen;
  turn.board.dismissals.erase(event.id);
  --(attempt.kind == StageKind::agent ? turn.board.agents_at_work : turn.board.gates_at_work);

  auto& task = turn.edit(attempt.task);
  task.busy_with.reset();
  charge(turn, attempt);
  if (attempt.kind == StageKind::agent) task.agent_time += attempt.ended - attempt.started;
  if (event.harvest) keep_harvest(turn, attempt, *event.harvest);

  rule(turn, attempt);
  turn.to_advance.push_back(attempt.task);
}

}  // namespace afk
