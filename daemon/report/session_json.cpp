#include "report/session_json.hpp"

#include "report/evidence.hpp"
#include "report/journal.hpp"
#include "report/planning.hpp"
#include "report/slot_use.hpp"
#include "report/words.hpp"

namespace afk {
namespace {

Json branch_name(const Branch& branch) { return branch.exported.empty() ? Json() : Json(branch.name); }

Json attempt_json(const Attempt& attempt) {
  const auto& usage = attempt.seen.usage;
  return {{"id", attempt.id},
          {"stage", attempt.stage},
          {"outcome", name_of(attempt.outcome)},
          {"stopReason", or_null(attempt.stop_reason)},
          {"startedAt", format_iso(attempt.started)},
          {"endedAt", attempt.outcome == Outcome::running ? Json() : Json(format_iso(attempt.ended))},
          {"commit", attempt.end_commit.empty() ? attempt.start_commit : attempt.end_commit},
          {"commands", attempt.commands},
          {"filesChanged", attempt.files.paths},
          {"excerpt", or_null(attempt.seen.excerpt)},
          {"agent", or_null(attempt.agent)},
          {"machine", attempt.machine.empty() ? "local" : attempt.machine},
          {"model", or_null(usage.model)},
          {"agentSession", or_null(usage.agent_session)},
          {"tokens", usage.input_tokens + usage.output_tokens},
          {"costUsd", usage.cost_usd}};
}

Json task_json(const State& state, const Task& task, Json history) {
  return {{"id", task.spec.id},
          {"title", task.spec.title},
          {"state", name_of(task.state)},
          {"reason", task.reason},
          {"branch", branch_name(task.branch())},
          {"commit", or_null(task.branch().exported)},
          {"attempts", task.attempts},
          {"costUsd", task.cost_usd},
          {"pullRequest", or_null(task.publication.url)},
          {"notPublished", or_null(task.publication.problem)},
          {"parent", or_null(task.spec.parent)},
          {"plan", planning_json(task)},
          {"doubts", task.doubts},
          {"evidence", evidence_json(state, task)},
          {"history", std::move(history)}};
}

Json integration_json(const State& state) {
  const auto& integration = state.session.integration;
  auto excluded = Json::array();
  for (const auto& [id, reason] : integration.coverage.excluded) excluded.push_back({{"id", id}, {"reason", reason}});
  const auto branch = state.integration_task() == nullptr ? Branch{} : state.integration_task()->branch();
  return {{"state", name_of(integration.verdict)},
          {"reason", or_null(integration.reason)},
          {"branch", branch_name(branch)},
          {"commit", or_null(branch.exported)},
          {"doubts", integration.doubts},
          {"clashes", integration.clashes},
          {"evidence",
           state.integration_task() == nullptr ? Json::array() : evidence_json(state, *state.integration_task())},
          {"included", integration.coverage.included},
          {"excluded", std::move(excluded)}};
}

}  // namespace

Json session_json(const State& state) {
  std::vector<Json> histories(state.tasks.size(), Json::array());
  for (const auto& [id, attempt] : state.attempts) histories[attempt.task].push_back(attempt_json(attempt));
  auto tasks = Json::array();
  for (const auto* task : listed_tasks(state)) {
    tasks.push_back(task_json(state, *task, std::move(histories[static_cast<std::size_t>(task - state.tasks.data())])));
  }
  auto questions = Json::array();
  for (const auto& decision : state.decisions) {
    auto& question = questions.emplace_back(decision_json(state, decision));
    question["title"] = decision.title;
    question["task"] = decision.task ? Json(state.tasks[*decision.task].spec.id) : Json();
  }
  const auto& [charter, session] = std::tie(state.charter, state.session);
  return {{"session",
           {{"id", charter.id},
            {"status", name_of(session.status)},
            {"stopReason", or_null(session.stop_reason)},
            {"costUsd", session.cost_usd},
            {"tokens", session.tokens},
            {"paused", session.paused},
            {"createdAt", format_iso(charter.created)},
            {"expiresAt", format_iso(session.deadline)},
            {"base", or_null(charter.repository.base)},
            {"shipped", or_null(session.shipped)},
            {"slots", slot_use_json(session.slots)},
            {"notices", charter.notices}}},
          {"tasks", std::move(tasks)},
          {"integration", integration_json(state)},
          {"questions", std::move(questions)}};
}

}  // namespace afk
