#include "app/commands/commands.hpp"
#include "app/commands/lookup.hpp"
#include "report/words.hpp"

namespace afk {

void command::stop(Daemon& daemon, const CallPtr& call) {
  const auto session = active_session(daemon, *call);
  const auto reason = one_line(call->text("reason"), 1000);
  session->feed(StopRequested{reason.empty() ? "afkctl stop" : reason});
  session->follow([call](const LiveSession& followed, const std::vector<News>&) {
    if (!followed.has_ended()) return true;
    const auto& state = followed.state();
    call->reply({.text = cat("Session ", state.charter.id, ' ', name_of(state.session.status), ": ", tally(state),
                             ". See: afkctl report\n")});
    return false;
  });
}

}  // namespace afk
