#include "app/setup/trial.hpp"

#include "app/opening/prepare.hpp"
#include "common/system.hpp"
#include "git/inspect.hpp"
#include "git/stock.hpp"
#include "launch/environment.hpp"
#include "launch/postings.hpp"
#include "launch/sandbox_plan.hpp"
#include "model/state.hpp"
#include "proof/runners.hpp"
#include "report/words.hpp"

namespace afk {
namespace {

constexpr EffectId the_trial = 1;

}  // namespace

Job prepare_trial(const Path& project, const Settings& settings, const Variables& caller, const Places& places,
                  bool is_here) {
  const auto checkout = Git::in_checkout(project, caller);
  auto repository = locate_base(checkout, settings.base_branch);
  repository.vault = vault_for(places, project);
  learn_habits(checkout, caller, repository);
  Strings notices;
  stock_vault(repository, caller, notices);

  const auto folder = places.state / "trials" / Path(repository.vault).stem();
  remove_tree(folder);
  Job job{.folder = folder / "run",
          .repository = repository,
          .commit = repository.base,
          .branch = "afk/trial",
          .setup_cmd = settings.setup_cmd,
          .teardown_cmd = settings.teardown_cmd,
          .environment = attempt_environment(caller, settings),
          .timeout = settings.timeout,
          .idle_timeout = settings.idle_timeout,
          .remaining = longest_duration,
          .ends_with_the_daemon = true};
  job.environment.insert(
      {{"AFK_TASK", cat(base_id)}, {"AFK_TICKET", cat(base_id)}, {"AFK_STAGE", "gate"}, {"AFK_ATTEMPT", "1"}});
  if (settings.sandbox && is_here) job.sandbox = plan_sandbox({repository, settings, caller, places, {}});
  if (!settings.seed_globs.empty()) copy_seed(checkout, settings.seed_globs, job.seed = folder / "seed", notices);
  return job;
}

Job prepare_trial_on(Posting posting, const Path& project, const Settings& settings, const Variables& caller,
                     const Places& places, Strings commands) {
  auto job = prepare_trial(project, settings, caller, places, false);
  if (commands.empty()) job.setup_cmd = job.teardown_cmd = "";
  job.commands = std::move(commands);
  if (posting.machine.runs_agents) {
    posting.needs.agents = {agent_for(settings, {}, {})};
    if (const auto fallback = fallback_agent(settings)) posting.needs.agents.push_back(*fallback);
  }
  address(job, std::move(posting), attempt_environment(caller, settings));
  return job;
}

std::string TrialOutcome::account() const {
  if (passed()) {
    return cat("passed in ", format_duration(took), seen.signs.no_tests ? ", but ran no tests" : "",
               seen.lapses.empty() ? "" : cat(", although `", seen.lapses.begin()->first, "` failed in it"));
  }
  return cat(seen.detail, '\n', indent(trim(keep_end(seen.excerpt, 2000)), 2));
}

Trial::Trial(Daemon& daemon, CallPtr call, Job job, std::function<void(TrialOutcome)> done)
    : daemon_(daemon),
      call_(std::move(call)),
      folder_(Path(job.folder).parent_path()),
      done_(std::move(done)),
      started_(since_boot()),
      crew_(daemon.loop, folder_ / "worktrees"),
      alarm_(daemon.loop, [this] { watch_caller(); }) {
  crew_.start(the_trial, std::move(job), true, [this](JobResult result) { clear_up(std::move(result.seen)); });
  watch_caller();
}

void Trial::watch_caller() { call_->is_awaited() ? alarm_.ring_in(250ms) : crew_.interrupt(the_trial); }

void Trial::clear_up(Observation seen) {
  daemon_.loop.offload(
      Lane::work,
      [folder = folder_] {
        const auto log = read_file_if_any(folder / "run" / attempt_file::log).value_or("");
        remove_tree(folder);
        return read_runner_output(log);
      },
      [done = done_,
       outcome = TrialOutcome{std::move(seen), since_boot() - started_}](Result<RunnerSigns> signs) mutable {
        outcome.seen.signs = signs.value_or(RunnerSigns{});
        done(std::move(outcome));
      });
}

}  // namespace afk
