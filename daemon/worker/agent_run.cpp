#include "worker/agent_run.hpp"

#include "common/error.hpp"
#include "worker/excerpt.hpp"
#include "worker/login.hpp"
#include "worker/quarters.hpp"
#include "worker/tab.hpp"
#include "worker/transcript.hpp"

namespace afk {
namespace {

bool was_served(const Usage& usage) { return usage.input_tokens + usage.output_tokens > 0; }

class AgentRun {
 public:
  AgentRun(const Job& job, Cell& cell, Leash& leash, Log& log)
      : job_(job),
        order_(*job.agent),
        agent_(*find_agent(order_.name)),
        cell_(cell),
        leash_(leash),
        log_(log),
        login_(job) {}

  Observation run() && {
    write_file(Path(job_.folder) / attempt_file::prompt, log_.redactor().clean(order_.prompt));
    if (const auto place = earlier_workplace(job_); !place.empty() && is_the_worktree(place)) {
      auto seen = run_once(order_.resumption->session, order_.resumption->prompt, place);
      if (was_served(seen.usage) || (seen.ending != Ending::broken && seen.ending != Ending::failed)) return seen;
      log_.begin_section("afkd: it could not go on with its earlier session, so it starts a new one");
    }
    return run_once("", order_.prompt, Slot{job_.slot}.tree());
  }

 private:
  /// A session is full of absolute paths, and with no sandbox to bend them they may lead to another task's worktree.
  bool is_the_worktree(const Path& place) {
    const Command test{.argv = {"bash", "-c", R"([ "$0" -ef "$1" ])", place, Slot{job_.slot}.tree()},
                       .environment = job_.environment};
    return cell_.run(test, false).status == 0;
  }

  Observation run_once(const std::string& session, const std::string& prompt, const Path& place) {
    auto options = order_.options;
    options.session = session;
    const auto reader = agent_.make_reader(options);
    Transcript transcript(job_, *reader, session);
    Tab tab(job_);
    const Supervised command{.argv = agent_.command_line(options),
                             .environment = environment(place),
                             .folder = place,
                             .input = prompt,
                             .timeout = job_.timeout,
                             .idle_timeout = job_.idle_timeout,
                             .reader = reader.get(),
                             .meanwhile = order_.home.folder.empty() ? std::function<void()>() : [&] {
                                   transcript.catch_up();
                                   sync_login();
                                   login_.pass_turn_if_done(was_served(reader->usage_so_far()));
                                 },
                             .is_over_its_share = [&] { return tab.note(reader->usage_so_far()); }};
    if (!order_.home.folder.empty()) write_file(Path(job_.folder) / attempt_file::workplace, place.native());
    std::ignore = capture([&] { login_.await_turn(leash_); });
    sync_login();
    log_.begin_section(cat("$ ", options.command.empty() ? join(command.argv, " ") : options.command));
    const auto fate = cell_.supervise(command);
    cell_.sweep();
    sync_login();
    login_.pass_turn_if_done(true);
    transcript.catch_up(true);
    return explain(reader->conclude(fate.status), fate);
  }

  [[nodiscard]] Variables environment(const Path& place) const {
    auto variables = order_.environment;
    variables.insert_range(job_.environment);
    variables["AFK_WORKTREE"] = place;
    if (agent_.set_variables != nullptr) {
      const auto transcripts = job_.sandbox ? Path(order_.home.folder) / order_.home.transcripts : Path();
      agent_.set_variables(order_.options, transcripts, variables);
    }
    return variables;
  }

  Observation explain(Observation seen, const Fate& fate) {
    seen.exit_status = fate.status.value_or(-1);
    // One that finished in spite of the signal has finished.
    if (fate.cut_off && !(fate.cut_off == Ending::out_of_share && seen.ending == Ending::normal)) {
      seen.ending = *fate.cut_off;
      seen.detail = fate.why;
    }
    if (seen.ending == Ending::provider_unavailable && seen.needs_owner && login_.was_refreshed()) {
      seen.needs_owner = false;
      seen.detail = "it was refused while its login was being refreshed";
    }
    if (seen.ending != Ending::normal) seen.excerpt = relevant_lines(keep_end(log_.section(8000), 4000));
    if (seen.ending == Ending::broken) seen.detail += cat(": ", one_line(last_line(seen.excerpt)));
    if (agent_.reopen != nullptr && !seen.usage.agent_session.empty()) {
      const auto transcripts = Path(job_.folder) / attempt_file::transcripts;
      seen.reopen = agent_.reopen(seen.usage.agent_session, job_.sandbox ? shell_quote(transcripts.native()) : "");
    }
    return seen;
  }

  void sync_login() {
    for (auto& secret : capture([&] { return login_.sync(); }).value_or(Strings{}))
      log_.redactor().add(std::move(secret));
  }

  const Job& job_;
  const AgentJob& order_;
  const Agent& agent_;
  Cell& cell_;
  Leash& leash_;
  Log& log_;
  SharedLogin login_;
};

}  // namespace

Observation run_agent(const Job& job, Cell& cell, Leash& leash, Log& log) {
  return AgentRun(job, cell, leash, log).run();
}

}  // namespace afk
