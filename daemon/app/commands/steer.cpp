#include "app/commands/commands.hpp"
#include "app/commands/lookup.hpp"
#include "app/opening/request.hpp"
#include "intake/settings.hpp"
#include "report/words.hpp"

namespace afk {
namespace {

constexpr Duration longest_stop = 1min;

void steer(Daemon& daemon, const CallPtr& call, const Event& event) {
  with_session(daemon, call, [call, event](const SessionPtr& session) {
    require_active(session);
    session->feed(event, [call, session] { call->reply({.text = headline(session->state(), session->now())}); });
  });
}

}  // namespace

void command::stop(Daemon& daemon, const CallPtr& call) {
  with_session(daemon, call, [&daemon, call](const SessionPtr& session) {
    require_unreported(session);
    const auto reason = one_line(call->text("reason"), 1000);
    session->feed(StopRequested{reason.empty() ? "afkctl stop" : reason});
    const auto& problem = daemon.recorder.problem();
    session->await(
        longest_stop, [&ending = *session] { return ending.has_ended(); },
        [call, session, &problem] {
          if (session->has_ended())
            return call->reply({.text = headline(session->state(), session->now()) + "See: afkctl report\n"});
          call->reject(
              Error(Exit::needs_person, cat("its agents were interrupted, but their work is still being saved",
                                            problem.empty() ? "" : ": ", problem, ". Follow it with: afkctl wait")));
        });
  });
}

void command::pause(Daemon& daemon, const CallPtr& call) { steer(daemon, call, PauseSet{true}); }
void command::resume(Daemon& daemon, const CallPtr& call) { steer(daemon, call, PauseSet{false}); }

void command::extend(Daemon& daemon, const CallPtr& call) {
  const auto caps = read_settings({{"MAX_COST", call->text("max-cost")}, {"MAX_TOKENS", call->text("max-tokens")}});
  const Extended extension{call->has("duration") ? read_budget("extend", call->text("duration")) : 0s,
                           {caps.max_cost, static_cast<std::int64_t>(caps.max_tokens)}};
  if (extension.by == 0s && caps.max_cost + caps.max_tokens == 0)
    refuse("say what to extend: a duration such as 1h, --max-cost or --max-tokens.");
  with_session(daemon, call, [&daemon, call, extension](const SessionPtr& session) {
    // Agents at work have no share of a cap that was not there, and this agent may not be one that can be held to it.
    const auto& now = session->state().session.caps;
    if ((extension.caps.cost_usd > 0 && now.cost_usd == 0) || (extension.caps.tokens > 0 && now.tokens == 0)) {
      refuse(
          "the session started without that cap, so it cannot be given one now. Stop it, and run the list again with "
          "the cap.");
    }
    if ((extension.caps.cost_usd > 0 && extension.caps.cost_usd < now.cost_usd) ||
        (extension.caps.tokens > 0 && extension.caps.tokens < now.tokens)) {
      refuse("a cap is the session's new total, and can only be raised: agents at work already have their shares.");
    }
    steer(daemon, call, extension);
  });
}

}  // namespace afk
