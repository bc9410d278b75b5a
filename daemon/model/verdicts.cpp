#include "model/verdicts.hpp"

#include <ranges>

namespace afk {

std::vector<const Attempt*> verdicts_on(const State& state, const Task& task) {
  std::vector<const Attempt*> runs;
  if (task.is_integration()) {
    if (const auto gate = state.session.integration.gate; gate != 0) runs.push_back(&state.attempts.at(gate));
    return runs;
  }
  std::set<std::string> stages;
  for (const auto& evidence : std::views::reverse(task.evidence)) {
    const auto& run = state.attempts.at(evidence.attempt);
    if (evidence.tree == task.work.tree && !run.makes_change && stages.insert(evidence.stage).second)
      runs.insert(runs.begin(), &run);
  }
  return runs;
}

EffectId last_gate_of(const State& state, const Task& task) {
  for (const auto& evidence : std::views::reverse(task.evidence)) {
    const auto& run = state.attempts.at(evidence.attempt);
    if (run.kind == StageKind::gate && (run.subject == Subject::work || !evidence.passed || task.evidence.size() == 1))
      return run.id;
  }
  return 0;
}

std::string describe_run(const Attempt& run) {
  const auto took = format_duration(run.ended - run.started);
  if (run.kind == StageKind::agent) {
    return cat(run.stage, ": ", one_line(run.stop_reason), ", in ", took,
               run.seen.usage.model.empty() ? "" : cat(" (", one_line(run.seen.usage.model), ')'));
  }
  const auto& signs = run.seen.signs;
  const bool passed = run.seen.is_spotless();
  auto text = cat(run.stage_as_told(), ' ', run.subject == Subject::work ? "on" : cat(purpose_of(run.subject), ','),
                  " tree ", short_commit(run.tree), ": ",
                  run.seen.exit_status < 0 ? "timed out" : cat("exit ", run.seen.exit_status), " in ", took);
  if (signs.cacheable > 0) text += cat(", ", signs.cached, " of ", signs.cacheable, " cached");
  if (signs.no_tests) text += ", no tests ran";
  if (!run.seen.lapses.empty()) text += cat(", though `", run.seen.lapses.begin()->first, "` failed");
  if (run.subject == Subject::spoiled) text += passed ? ", so it is blind to the change" : ", so it sees the change";
  if (run.subject == Subject::new_tests)
    text += passed ? ", so the new tests pass without the change" : ", so the new tests fail without the change";
  return text;
}

std::string_view purpose_of(Subject subject) {
  switch (subject) {
    case Subject::work:
      break;
    case Subject::uncached:
      return "with caches off";
    case Subject::base_checks:
      return "with the base's checks";
    case Subject::base_scripts:
      return "with the base's gate scripts";
    case Subject::first_checks:
      return "with the checks as the night found them";
    case Subject::spoiled:
      return "with the changed files spoiled";
    case Subject::new_tests:
      return "with only the new tests";
  }
  return "";
}

}  // namespace afk
