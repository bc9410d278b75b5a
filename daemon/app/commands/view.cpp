#include "app/commands/commands.hpp"
#include "app/commands/lookup.hpp"
#include "report/session_json.hpp"
#include "report/session_text.hpp"

namespace afk {
namespace {

void show(Daemon& daemon, const CallPtr& call, std::string (*as_text)(const State&, Time)) {
  if (const auto& problem = daemon.recorder.problem(); !problem.empty()) {
    call->notice(cat("Nothing new starts until the record can be written: ", problem));
  }
  with_session(daemon, call, [call, as_text](const Found& found) {
    call->reply(call->flag("json") ? Answer{.data = session_json(*found.state)}
                                   : Answer{.text = as_text(*found.state, found.now())});
  });
}

}  // namespace

void command::status(Daemon& daemon, const CallPtr& call) { show(daemon, call, status_text); }
void command::report(Daemon& daemon, const CallPtr& call) { show(daemon, call, report_text); }

void command::wait(Daemon& daemon, const CallPtr& call) {
  with_session(daemon, call, [call](const Found& found) {
    if (!found.live) return call->reply(final_answer(*found.state, *call));
    if (!call->flag("json")) call->print(printable(status_text(*found.state, found.now())) + '\n');
    follow_to_the_end(*found.live, call);
  });
}

}  // namespace afk
