#include "launch/provisions.hpp"

#include "common/error.hpp"
#include "common/process.hpp"
#include "launch/environment.hpp"
#include "launch/postings.hpp"
#include "launch/resumption.hpp"
#include "launch/roster.hpp"
#include "launch/sandbox_plan.hpp"
#include "proof/runners.hpp"

namespace afk {
namespace {

AgentOptions options_of(const AgentChoice& choice, const Share& share, const Prices& prices) {
  return {choice.command, choice.model,
          choice.effort,  choice.fallback_model,
          share.cost_usd, share.cost_usd > 0 || share.tokens > 0,
          prices};
}

Variables revival_for(const Variables& caller, const Places& places) {
  auto environment = own_environment();
  // systemd sets this, and then restarts the daemon itself.
  if (environment.contains("INVOCATION_ID") || value_of(caller, "AFKD_AUTOSTART") == "0") return {};
  std::erase_if(environment, [](const auto& variable) {
    return !holds({"PATH", "HOME", "TZ", "ASAN_OPTIONS", "UBSAN_OPTIONS"}, variable.first);
  });
  environment.insert({{"AFKD_HOME", places.state}, {"AFKD_SOCKET", places.socket}});
  return environment;
}

Job make_bare_job(const State& state, const std::string& commit, const Provisions& provisions, const Places& places,
                  Time now) {
  const auto& settings = state.charter.settings;
  if (settings.sandbox && !provisions.sandbox && provisions.postings.empty())
    fail("the session's sandbox is not known");
  return {.repository = state.charter.repository,
          .commit = commit,
          .seed = settings.seed_globs.empty() ? Path() : seed_folder(places, state.charter.id),
          .environment = provisions.environment,
          .sandbox = provisions.sandbox,
          .idle_timeout = settings.idle_timeout,
          .remaining = state.session.deadline - now};
}

}  // namespace

Provisions provide(Charter& charter, const std::vector<Task>& tasks, const Variables& caller, const Places& places,
                   const Prices& prices, std::vector<Posting> postings) {
  const auto& settings = charter.settings;
  Provisions provisions{.caller = caller, .environment = attempt_environment(caller, settings), .prices = prices};
  provisions.postings = std::move(postings);
  charter.queues_gates = provisions.postings.empty();
  const auto here = local_share(provisions.postings);
  std::vector<Path> files;
  Strings billing;
  for (auto& hire : hire_agents(charter, tasks, caller, prices, here.runs_agents)) {
    files.append_range(hire.files);
    if (!hire.access.billing.empty()) billing.push_back(cat(hire.agent->name, ": ", hire.access.billing));
    provisions.agents[cat(hire.agent->name)] = {hire.home, std::move(hire.access.environment)};
  }
  charter.billing = join(billing, "; ");
  if (!find_program("afk-worker", own_folder().string())) {
    refuse("afk-worker is missing from ", own_folder().string(), ". Install it beside afkd.");
  }
  if (settings.sandbox && (here.runs_agents || here.runs_gates))
    provisions.sandbox = plan_sandbox({charter.repository, settings, caller, places, files});
  return provisions;
}

Job forecast_job(const State& state, const std::string& commit, Purpose purpose, const Provisions& provisions,
                 const Places& places, Time now) {
  const auto& settings = state.charter.settings;
  auto job = make_bare_job(state, commit, provisions, places, now);
  if (purpose != Purpose::integration) job.setup_inputs = settings.setup_inputs;
  if (purpose != Purpose::agent || provisions.agents.empty()) return job;
  const auto usual = provisions.agents.find(agent_for(settings, {}, {}).name);
  const auto& [name, agent] = usual != provisions.agents.end() ? *usual : *provisions.agents.begin();
  job.agent = {.name = name, .home = agent.home};
  return job;
}

Job make_job(const State& state, EffectId id, const Provisions& provisions, const Places& places, Time now) {
  const auto& settings = state.charter.settings;
  const auto& attempt = state.attempts.at(id);
  const auto& task = state.tasks[attempt.task];
  const auto& run = std::get<RunAttempt>(state.pending.at(id));
  auto job = make_bare_job(state, attempt.start_commit, provisions, places, now);
  job.folder = places.attempt(state.charter.id, id);
  job.branch = task.branch().name;
  job.commands = attempt.commands;
  job.timeout = run.timeout;
  job.setup_cmd = settings.setup_cmd;
  job.teardown_cmd = settings.teardown_cmd;
  job.setup_may_fail = attempt.kind == StageKind::agent &&
                       (attempt.start_commit != task.base || task.assembly.errand || state.is_base_red());
  // The verdict on the whole night does not rest on the list of inputs being complete.
  if (!task.is_integration() && (task.is_base() || !attempt.uncached)) job.setup_inputs = settings.setup_inputs;
  job.stocks_setup = task.is_base() && job.commit == job.repository.base;
  job.environment["AFK_TASK"] = job.environment["AFK_TICKET"] = task.spec.id;
  job.environment["AFK_STAGE"] = attempt.stage_as_told();
  if (attempt.uncached) switch_caches_off(job.environment);
  job.environment["AFK_ATTEMPT"] = std::to_string(attempt.number);
  job.revival = revival_for(provisions.caller, places);
  job.takes_turns = attempt.kind == StageKind::gate && settings.verify_lock && state.charter.queues_gates;
  if (attempt.kind != StageKind::agent) return job;

  const auto& agent = provisions.agents.at(attempt.agent);
  job.agent = {attempt.agent,
               options_of(run.agent, attempt.share, provisions.prices),
               agent.home,
               agent.environment,
               run.prompt,
               cat(one_line(task.spec.title, 72), "\n\nLeft uncommitted by the agent's ", attempt.stage, " stage.\n"),
               attempt.share.tokens,
               state.session.caps.weekly_percent,
               state.session.allowance,
               places.session(state.charter.id) / "allowance.json",
               resumption_for(state, attempt, places)};
  return job;
}

Path seed_folder(const Places& places, const std::string& session) { return places.session(session) / "seed"; }

}  // namespace afk
