#include "engine/gates.hpp"

#include "engine/exports.hpp"
#include "engine/flow.hpp"
#include "engine/stages.hpp"

namespace afk {
namespace {

std::string key_of(const std::string& tree, const Strings& commands) { return cat(tree, '\n', join(commands, "\n")); }

bool has_passed(const Attempt& run) { return run.seen.ending == Ending::normal; }

class GateJudge {
 public:
  GateJudge(Turn& turn, std::size_t index, const Stage& stage, const Attempt& run)
      : turn_(turn),
        index_(index),
        task_(turn.edit(index)),
        stage_(stage),
        run_(run),
        files_(list_some(subject_of(turn.state, task_, stage).files, 5)) {}

  void rule() {
    if (stage_.advisory) return rule_on_advisory();
    switch (stage_.subject) {
      case Subject::work:
      case Subject::uncached:
        return has_passed(run_) ? accept(hollowness()) : reject();
      case Subject::base_checks:
      case Subject::base_scripts:
        // Tests that were taken away can leave none, so only a failure counts here.
        return accept(run_.seen.is_spotless() ? "" : cat("it passes only with its own version of ", files_));
      case Subject::first_checks:
        if (!has_passed(run_) && task_.is_integration() && !task_.assembly.errand) return reject();
        return accept(run_.seen.is_spotless() ? "" : cat("it fails with ", files_, " as the night found them"));
      case Subject::spoiled:
        return accept(run_.seen.is_spotless()
                          ? cat("the gate is blind to this work: it also passes with ", files_, " spoiled")
                          : "");
      case Subject::new_tests:
        return accept("");
    }
  }

 private:
  void record(bool passed, std::string doubt) {
    task_.evidence.push_back({stage_.name, passed, task_.work.tree, run_.commands, run_.id, std::move(doubt)});
  }
  void accept(std::string doubt) { record(true, std::move(doubt)); }

  void reject() {
    record(false, "");
    send_back(turn_, index_, stage_,
              {stage_.findings_go_to,
               cat("the gate failed", stage_.subject == Subject::work ? "" : " ", purpose_of(stage_.subject), ": ",
                   run_.seen.detail),
               run_.seen.excerpt});
  }

  /// What keeps a pass from being proof.
  [[nodiscard]] std::string hollowness() const {
    if (const auto& lapses = run_.seen.lapses; !lapses.empty()) {
      return cat("the gate passed although `", lapses.begin()->first, "` failed in it (if that is meant, add || true)");
    }
    const auto& signs = run_.seen.signs;
    const auto& runs = turn_.board.gate_runs[key_of(run_.tree, run_.commands)];
    const auto failed = [&](EffectId id) { return !turn_.state.attempts.at(id).seen.is_spotless(); };
    if (std::ranges::any_of(runs, failed)) return "the gate is flaky: it failed on this same tree before";
    if (signs.no_tests) return "the gate ran no tests";
    if (signs.is_replay() && run_.uncached)
      return cat("the gate only replayed its cache (", signs.cached, " of ", signs.cacheable, " cached)");
    return "";
  }

  void rule_on_advisory() {
    if (task_.is_base()) {
      turn_.state.session.advisory_fails_on_base = !has_passed(run_);
      if (!has_passed(run_)) turn_.tell("", "ADVISORY_CMD already fails on the base, so it is left out tonight");
      return accept("");
    }
    if (has_passed(run_)) {
      task_.last_green = task_.work;
      return accept("");
    }
    record(false, "");
    const auto why = cat("the advisory gate failed: ", run_.seen.detail);
    const auto kept_on = want_aside(turn_, index_, task_.work.commit);
    turn_.write_journal({.kind = DecisionClass::threshold_yellow_rollback,
                         .task = task_.spec.id,
                         .title = cat("Rolled back ", short_commit(task_.work.commit)),
                         .rationale = why,
                         .outcome = cat("The step is kept on ", kept_on, '.')});
    if (task_.last_green) {
      task_.work = *task_.last_green;
      want_branch(turn_, index_, task_.work.commit);
      return turn_.tell(task_.spec.id, cat(why, "; rolled back to ", short_commit(task_.work.commit)));
    }
    send_back(turn_, index_, stage_, {stage_.findings_go_to, why + ", so the work was rolled back", run_.seen.excerpt});
    if (is_in_flight(task_.state) && !task_.parked) task_.work = {.commit = task_.base};
  }

  Turn& turn_;
  std::size_t index_;
  Task& task_;
  const Stage& stage_;
  const Attempt& run_;
  std::string files_;
};

}  // namespace

void rule_on_gate(Turn& turn, std::size_t index, const Stage& stage, const Attempt& run) {
  GateJudge(turn, index, stage, run).rule();
}

const Attempt* earlier_run(const Turn& turn, const Task& task, const Stage& stage) {
  if (stage.subject == Subject::work && !task.is_integration()) return nullptr;
  const auto found = turn.board.gate_runs.find(
      key_of(subject_of(turn.state, task, stage).tree, commands_of(turn.state.charter, task, stage)));
  if (found == turn.board.gate_runs.end()) return nullptr;
  const bool insists_on_no_cache = task.is_integration() || stage.subject == Subject::uncached;
  for (const auto id : found->second) {
    if (const auto& run = turn.state.attempts.at(id);
        run.uncached || (!insists_on_no_cache && run.seen.signs.cached == 0))
      return &run;
  }
  return nullptr;
}

void excuse_usual_lapses(Turn& turn, Attempt& run) {
  auto& usual = turn.state.session.usual_lapses;
  if (turn.task(run.task).is_base()) {
    for (const auto& [command, count] : run.seen.lapses) {
      const auto title = cat('`', command, "` fails on the base, and the gate passes all the same");
      usual[command] = count;
      turn.tell(cat(base_id), title);
      turn.write_journal(
          {.task = cat(base_id),
           .title = title,
           .rationale = "Of several commands, only the last decides a gate's exit status.",
           .outcome = "That failure is held against no task. If it should be, join the commands with &&."});
    }
  }
  std::erase_if(run.seen.lapses, [&](const auto& lapse) {
    return usual.contains(lapse.first) && lapse.second <= usual.at(lapse.first);
  });
}

void remember_run(Board& board, const Attempt& run) {
  const bool has_a_verdict = run.outcome == Outcome::done || run.outcome == Outcome::work_failed;
  if (run.kind == StageKind::gate && has_a_verdict) board.gate_runs[key_of(run.tree, run.commands)].push_back(run.id);
}

}  // namespace afk
