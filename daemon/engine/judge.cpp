#include "engine/judge.hpp"

#include <algorithm>

#include "engine/exports.hpp"
#include "engine/flow.hpp"
#include "engine/stages.hpp"

namespace afk {
namespace {

class Judge {
 public:
  Judge(Turn& turn, Attempt& attempt)
      : turn_(turn),
        attempt_(attempt),
        seen_(attempt.seen),
        task_(turn.edit(attempt.task)),
        stage_(stage_named(turn.state.charter, task_, attempt.stage)) {}

  void rule() {
    const bool is_gate = stage_.kind == StageKind::gate;
    if (task_.parked) {
      conclude(Outcome::interrupted, "it put a question to its owner");
    } else if (seen_.ending == Ending::interrupted) {
      conclude(Outcome::interrupted, seen_.detail);
    } else if (seen_.ending == Ending::provider_unavailable) {
      note_outage();
    } else if (seen_.ending == Ending::broken || (seen_.ending == Ending::setup_failed && !is_gate)) {
      conclude(Outcome::infrastructure_failed, seen_.detail);
      on_infrastructure_fault(turn_, attempt_.task, seen_.detail);
    } else {
      task_.faults = 0;
      ++task_.runs[stage_.name];
      if (is_gate) return rule_on_gate();
      turn_.state.session.outages.erase(attempt_.agent);
      turn_.clear_alert("provider " + attempt_.agent);
      stage_.produces == Product::change ? rule_on_change() : rule_on_verdict();
    }
  }

 private:
  void conclude(Outcome outcome, std::string reason) {
    attempt_.outcome = outcome;
    attempt_.stop_reason = std::move(reason);
  }

  [[nodiscard]] bool ended_normally() const { return seen_.ending == Ending::normal; }
  [[nodiscard]] bool has_claimed() const {
    return ended_normally() && !stage_.claim.empty() && last_line(seen_.final_message) == stage_.claim;
  }
  [[nodiscard]] bool has_attempts_left() const { return task_.attempts < turn_.settings().max_attempts; }

  void add_evidence(bool passed, std::string doubt = "") {
    task_.evidence.push_back({stage_.name, passed, task_.work.tree, attempt_.commands, attempt_.id, std::move(doubt)});
    if (passed) std::erase_if(task_.findings, [&](const Finding& finding) { return finding.owner == stage_.name; });
  }

  /// The work is wrong. Its owner tries again, if there is one and it still may.
  void reject(const std::string& owner, const std::string& why, std::string detail) {
    conclude(Outcome::work_failed, why);
    add_evidence(false);
    if (owner.empty()) return settle(turn_, attempt_.task, TaskState::failed, why);
    add_finding(task_, {owner, why, std::move(detail)});
    if (has_attempts_left()) return turn_.tell(task_.spec.id, why);
    settle(turn_, attempt_.task, TaskState::failed,
           cat(why, ", after ", count_of(static_cast<std::size_t>(task_.attempts), "attempt")));
  }

  void note_outage() {
    conclude(Outcome::infrastructure_failed, seen_.detail);
    auto& outage = turn_.state.session.outages[attempt_.agent];
    // Agents that ran side by side all report the same outage.
    if (outage.until <= turn_.now) outage.until = turn_.now + backoff(++outage.strikes);
    outage.until = std::max(outage.until, seen_.retry_at.value_or(Time{}));
    outage.reason = seen_.detail;
    if (outage.until - turn_.now >= 1min)
      turn_.alert("provider " + attempt_.agent, cat("Stuck: ", seen_.detail, ". afkd keeps trying."));
    turn_.tell(task_.spec.id,
               cat(seen_.detail, "; no attempt charged, trying again in ", format_duration(outage.until - turn_.now)));
  }

  void rule_on_change() {
    ++task_.attempts;
    if (ended_normally()) task_.summary = keep_end(trim(seen_.final_message), 1500);
    if (ended_normally() && (task_.has_change() || has_claimed())) {
      conclude(Outcome::done, task_.has_change() ? "the agent finished" : "the agent said that it was already done");
      return add_evidence(true);
    }
    if (ended_normally()) return reject(stage_.name, "the agent changed nothing", task_.summary);

    const auto why = cat("the agent did not finish (", seen_.detail, ')');
    if (has_attempts_left() || !task_.has_change()) return reject(stage_.name, why, seen_.excerpt);
    // What it left may be whole, so the gate gets to see it. It can never be called proven.
    conclude(Outcome::work_failed, why);
    add_evidence(true, why);
  }

  void rule_on_verdict() {
    if (has_claimed()) {
      conclude(Outcome::done, "it approved");
      return add_evidence(true);
    }
    const auto words = one_line(last_line(seen_.final_message), 160);
    const auto why = cat("the ", stage_.name, " gave no approval (",
                         !ended_normally() ? seen_.detail
                         : words.empty()   ? "it said nothing"
                                           : cat('"', words, '"'),
                         ')');
    const bool is_last_round = task_.runs[stage_.name] >= stage_.rounds;
    // With no change there is nothing for a doubt to cling to: the claim that none was needed has simply failed.
    if (!task_.has_change() && (ended_normally() || is_last_round)) {
      return reject(stage_.findings_go_to, why, keep_end(seen_.final_message, 4000));
    }
    conclude(Outcome::work_failed, why);
    add_evidence(is_last_round, why);
    turn_.tell(task_.spec.id, why);
  }

  void rule_on_gate() {
    auto& longest = turn_.state.session.longest_gate;
    longest = std::max(longest, attempt_.ended - attempt_.started);
    if (!ended_normally()) return reject(stage_.findings_go_to, cat("the gate failed: ", seen_.detail), seen_.excerpt);
    const bool failed_before = std::ranges::any_of(task_.evidence, [&](const Evidence& old) {
      return !old.passed && old.tree == task_.work.tree && old.commands == attempt_.commands;
    });
    conclude(Outcome::done, "the gate passed");
    add_evidence(true, failed_before ? "the gate is flaky: it failed on this same tree before" : "");
  }

  Turn& turn_;
  Attempt& attempt_;
  const Observation& seen_;
  Task& task_;
  const Stage& stage_;
};

void keep_harvest(Turn& turn, Attempt& attempt, const Harvest& harvest) {
  auto& task = turn.edit(attempt.task);
  task.work = harvest.work;
  attempt.end_commit = harvest.work.commit;
  attempt.files = harvest.files;
  if (task.has_change() || !task.branch().wanted.empty()) want_branch(turn, attempt.task, harvest.work.commit);
  for (const auto& commit : harvest.asides) want_aside(turn, attempt.task, commit);
}

}  // namespace

void on_attempt_ended(Turn& turn, const AttemptEnded& event) {
  if (!turn.answer(event.id)) return;
  auto& attempt = turn.state.attempts.at(event.id);
  turn.step.changes.attempts.insert(event.id);
  attempt.ended = turn.now;
  turn.board.dismissals.erase(event.id);
  attempt.seen = event.seen;
  --(attempt.kind == StageKind::agent ? turn.board.agents_at_work : turn.board.gates_at_work);

  auto& task = turn.edit(attempt.task);
  task.busy_with.reset();
  task.cost_usd += event.seen.usage.cost_usd;
  turn.state.session.cost_usd += event.seen.usage.cost_usd;
  turn.state.session.tokens += event.seen.usage.input_tokens + event.seen.usage.output_tokens;
  if (event.harvest) keep_harvest(turn, attempt, *event.harvest);

  Judge(turn, attempt).rule();
  turn.to_advance.push_back(attempt.task);
}

}  // namespace afk
