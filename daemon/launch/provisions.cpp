#include "launch/provisions.hpp"

#include <re2/re2.h>

#include <set>

#include "common/error.hpp"
#include "common/process.hpp"
#include "launch/environment.hpp"
#include "launch/sandbox_plan.hpp"
#include "model/graph.hpp"
#include "proof/runners.hpp"

namespace afk {
namespace {

AgentOptions options_of(const AgentChoice& choice, const Share& share) {
  return {choice.command, choice.model, choice.effort, choice.fallback_model, share.cost_usd};
}

/// Only a command that starts with a plain word can be checked without running it.
void require_first_word(const Charter& charter, const std::string& command, const Variables& environment) {
  static const RE2 plain_start(R"(^\s*([\w./+-]+)(?:\s|$))");
  std::string word;
  if (!RE2::PartialMatch(command, plain_start, &word)) return;
  if (find_program(word, value_of(environment, "PATH"))) return;
  // The set-up may be what installs a program inside the worktree.
  if (word.contains('/') && !word.starts_with('/') && !charter.settings.setup_cmd.empty()) return;
  const auto found = run({.argv = {"bash", "-c", R"(command -v -- "$0")", word},
                          .environment = environment,
                          .folder = charter.repository.root});
  if (found.status != 0)
    refuse("the agent's command starts with ", word, ", which was not found. ", shell_command().how_to_install);
}

/// The program that starts the agent, and the files that its command line names.
std::vector<Path> files_needed(const Agent& agent, const AgentOptions& options, const Variables& caller) {
  const auto name = agent.command_line(options).front();
  const auto program = find_program(name, value_of(caller, "PATH"));
  if (!program) refuse("the agent's program, ", name, ", is not on PATH. ", agent.how_to_install);
  std::vector<Path> files{*program};
  static const RE2 word(R"re("([^"]*)"|'([^']*)'|([^\s"';&|<>()=]+))re");
  re2::StringPiece rest(options.command);
  for (std::string a, b, c; RE2::FindAndConsume(&rest, word, &a, &b, &c);) {
    const auto text = cat(a, b, c);
    std::error_code unreadable;
    if (const auto found = find_program(text, value_of(caller, "PATH"))) files.push_back(*found);
    if (text.starts_with('/') && fs::is_regular_file(text, unreadable)) files.emplace_back(text);
  }
  return files;
}

/// Their names and commands.
std::set<std::pair<std::string, std::string>> agents_in_use(const Charter& charter, const std::vector<Task>& tasks) {
  const auto& settings = charter.settings;
  std::set<std::pair<std::string, std::string>> agents;
  const auto add = [&](const TaskSpec& task, const AgentChoice& choice) {
    if (find_agent(choice.name) == nullptr || (choice.name == command_agent && choice.command.empty())) {
      const auto* setting = choice.name == settings.fallback_agent ? "FALLBACK_AGENT" : "AGENT";
      if (choice.name == settings.review_agent) setting = "REVIEW_AGENT";
      refuse(choice.name == task.agent ? task.origin + ": Agent" : setting, " is \"", one_line(choice.name, 40),
             "\", which afkd does not know. Use claude, or run any other program with AGENT_CMD.");
    }
    agents.emplace(choice.name, choice.command);
  };
  for (const auto& task : tasks) {
    for (const auto* pipeline : {&charter.pipeline, &charter.slice_pipeline}) {
      for (const auto& stage : pipeline->stages) {
        if (stage.kind == StageKind::agent && !was_finished(task))
          add(task.spec, agent_for(settings, task.spec, stage));
      }
    }
  }
  // For errands.
  if (tasks.size() > 1) add({}, agent_for(settings, {}, {}));
  if (const auto fallback = fallback_agent(settings)) add({}, *fallback);
  return agents;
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

void require_meter(const Settings& settings, const Agent& agent, const AgentAccess& access) {
  if (settings.max_cost + settings.max_task_cost + settings.max_tokens + settings.max_weekly > 0 && !agent.is_metered) {
    refuse(
        "a cap on cost, tokens or the weekly allowance could not bind, because AGENT_CMD does not say what it uses. "
        "Drop the cap, or use claude.");
  }
  if (settings.max_weekly > 0 && !access.is_subscription) {
    refuse("a share of the weekly allowance could not bind, because only a subscription has one, and billing is by ",
           access.billing, ". Use --max-cost.");
  }
}

}  // namespace

Provisions provide(Charter& charter, const std::vector<Task>& tasks, const Variables& caller, const Places& places) {
  const auto& settings = charter.settings;
  Provisions provisions{caller, attempt_environment(caller, settings)};
  std::vector<Path> files;
  Strings billing;
  for (const auto& [name, command] : agents_in_use(charter, tasks)) {
    const auto& agent = *find_agent(name);
    if (name == command_agent) require_first_word(charter, command, provisions.environment);
    std::ranges::copy(files_needed(agent, {.command = command}, caller), std::back_inserter(files));
    const auto home = agent.home(caller);
    const auto login = home.login.empty() ? std::nullopt : read_file_if_any(Path(home.folder) / home.login);
    auto access = agent.access(caller, settings.pass_env, login.value_or(""));
    require_meter(settings, agent, access);
    if (!access.billing.empty()) billing.push_back(cat(name, ": ", access.billing));
    provisions.agents[name] = {home, std::move(access.environment)};
  }
  charter.billing = join(billing, "; ");
  if (!find_program("afk-worker", own_folder().string())) {
    refuse("afk-worker is missing from ", own_folder().string(), ". Install it beside afkd.");
  }
  if (settings.sandbox) provisions.sandbox = plan_sandbox({charter.repository, settings, caller, places, files});
  return provisions;
}

Job make_job(const State& state, EffectId id, const Provisions& provisions, const Places& places, Time now) {
  const auto& settings = state.charter.settings;
  const auto& attempt = state.attempts.at(id);
  const auto& task = state.tasks[attempt.task];
  const auto& run = std::get<RunAttempt>(state.pending.at(id));
  if (settings.sandbox && !provisions.sandbox) fail("the session's sandbox is not known");
  Job job{.folder = places.attempt(state.charter.id, id),
          .repository = state.charter.repository,
          .commit = attempt.start_commit,
          .branch = task.branch().name,
          .commands = attempt.commands,
          .setup_cmd = settings.setup_cmd,
          .teardown_cmd = settings.teardown_cmd,
          .setup_may_fail = attempt.kind == StageKind::agent &&
                            (attempt.start_commit != task.base || task.assembly.errand || state.is_base_red()),
          .seed = settings.seed_globs.empty() ? Path() : seed_folder(places, state.charter.id),
          .environment = provisions.environment,
          .sandbox = provisions.sandbox,
          .timeout = run.timeout,
          .idle_timeout = settings.idle_timeout,
          .remaining = state.session.deadline - now};
  job.environment["AFK_TASK"] = job.environment["AFK_TICKET"] = task.spec.id;
  job.environment["AFK_STAGE"] = attempt.stage_as_told();
  if (attempt.uncached) switch_caches_off(job.environment);
  job.environment["AFK_ATTEMPT"] = std::to_string(attempt.number);
  job.revival = revival_for(provisions.caller, places);
  if (attempt.kind != StageKind::agent) return job;

  const auto& agent = provisions.agents.at(attempt.agent);
  job.agent = {attempt.agent,
               options_of(run.agent, attempt.share),
               agent.home,
               agent.environment,
               run.prompt,
               cat(one_line(task.spec.title, 72), "\n\nLeft uncommitted by the agent's ", attempt.stage, " stage.\n"),
               attempt.share.tokens,
               state.session.caps.weekly_percent,
               state.session.allowance,
               places.session(state.charter.id) / "allowance.json"};
  return job;
}

Path seed_folder(const Places& places, const std::string& session) { return places.session(session) / "seed"; }

}  // namespace afk
