#include "report/outcome.hpp"

#include "report/words.hpp"

namespace afk {

Exited exit_of(const State& state) {
  const auto& session = state.session;
  if (session.status == SessionStatus::expired) return {Exit::budget_spent, session.stop_reason};
  if (session.status == SessionStatus::stopped) return {Exit::stopped, cat("Session stopped: ", session.stop_reason)};
  if (!session.export_problem.empty()) {
    return {Exit::needs_person, cat("Branches could not be written to your repository: ", session.export_problem)};
  }
  if (state.is_base_red() && !state.charter.settings.allow_red_base) {
    return {Exit::needs_person, cat("No agent was started, because ", session.stop_reason,
                                    ". If fixing that is the night's job, give --allow-red-base.")};
  }
  Strings troubled;
  for (const auto* task : listed_tasks(state)) {
    if (!task->publication.problem.empty()) troubled.push_back(cat(task->spec.id, " not published"));
    // A slice that was given up on has been cut anew, or has failed its parent.
    if (task->is_slice() || task->state == TaskState::proven || task->state == TaskState::unchanged) continue;
    troubled.push_back(cat(task->spec.id, ' ', name_of(task->state)));
  }
  if (const auto verdict = session.integration.verdict; verdict == Verdict::red || verdict == Verdict::partial) {
    troubled.push_back(cat("integration ", name_of(verdict)));
  }
  if (!session.integration.doubts.empty() && troubled.empty())
    troubled.push_back(cat("integration: ", session.integration.doubts.front()));
  if (session.integration.verdict == Verdict::none && !session.integration.coverage.excluded.empty())
    troubled.emplace_back("nothing could be integrated");
  if (!session.ship_problem.empty()) troubled.push_back(cat("not shipped: ", session.ship_problem));
  if (troubled.empty()) return {};
  return {Exit::needs_person, cat("Needs you: ", list_some(troubled))};
}

}  // namespace afk
