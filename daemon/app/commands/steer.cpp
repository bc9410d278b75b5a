#include "app/commands/commands.hpp"
#include "app/commands/lookup.hpp"
#include "app/opening/request.hpp"
#include "report/words.hpp"

namespace afk {
namespace {

void steer(Daemon& daemon, const CallPtr& call, const Event& event) {
  with_session(daemon, call, [call, event](const SessionPtr& session) {
    require_active(session);
    session->feed(event, [call, session] { call->reply({.text = headline(session->state(), session->now())}); });
  });
}

}  // namespace

void command::stop(Daemon& daemon, const CallPtr& call) {
  with_session(daemon, call, [call](const SessionPtr& session) {
    require_unreported(session);
    const auto reason = one_line(call->text("reason"), 1000);
    session->feed(StopRequested{reason.empty() ? "afkctl stop" : reason});
    session->await(
        longest_duration, [&ending = *session] { return ending.has_ended(); },
        [call, session] {
          call->reply({.text = headline(session->state(), session->now()) + "See: afkctl report\n"});
        });
  });
}

void command::pause(Daemon& daemon, const CallPtr& call) { steer(daemon, call, PauseSet{true}); }
void command::resume(Daemon& daemon, const CallPtr& call) { steer(daemon, call, PauseSet{false}); }

void command::extend(Daemon& daemon, const CallPtr& call) {
  steer(daemon, call, Extended{read_budget("extend", call->text("duration"))});
}

}  // namespace afk
