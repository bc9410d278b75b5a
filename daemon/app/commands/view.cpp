#include "app/commands/commands.hpp"
#include "app/commands/history.hpp"
#include "app/commands/lookup.hpp"
#include "app/opening/request.hpp"
#include "app/pages.hpp"
#include "git/work_branch.hpp"
#include "report/dashboard.hpp"
#include "report/session_json.hpp"
#include "report/session_text.hpp"

namespace afk {
namespace {

void point_out_trouble(Daemon& daemon, Call& call, const SessionPtr& session) {
  if (const auto& problem = daemon.recorder.problem(); !problem.empty()) {
    call.notice(cat("Nothing new starts until the record can be written: ", problem));
  }
  if (const auto* bot = session->messenger().bot(); bot != nullptr && !bot->problem().empty())
    call.notice(bot->problem());
}

Answer report_answer(const State& state, Time now, bool as_json) {
  return as_json ? Answer{.data = session_json(state)} : Answer{.text = report_text(state, now)};
}

void show_dashboard(const CallPtr& call, const SessionPtr& session, const std::optional<BranchFacts>& facts) {
  const auto& state = session->state();
  if (!call->flag("json")) return call->reply({.text = dashboard_text(state, facts, session->now())});
  auto json = session_json(state);
  json["session"]["branch"] = state.charter.work_branch.empty() ? Json() : Json(state.charter.work_branch);
  json["session"]["commits"] = facts ? Json(facts->commits) : Json();
  call->reply({.data = std::move(json)});
}

void complete_and_then(const CallPtr& call, const SessionPtr& session, Callback show) {
  // The deadline first, so that a session which ran out is not recorded as having finished in time.
  session->feed(TimePassed{});
  session->feed(call->flag("keep-active") ? Event(TimePassed{}) : Reported{}, std::move(show));
}

/// afkctl writes the file, with its own rights and from its own folder.
void send_the_page(Daemon& daemon, const CallPtr& call, const SessionPtr& session) {
  daemon.loop.offload(
      Lane::work,
      [state = session->state(), now = session->now(), caller = caller_of(call->params())] {
        return draw_page(state, now, caller, false);
      },
      then(call, [call, session](const std::string& html) {
        call->notify("file", {{"text", html}});
        const auto file = call->text("html");
        call->when_sent(then_reply(call, {.text = file == "-" ? "" : cat("Wrote ", file, '\n'),
                                          .data = call->flag("json") ? session_json(session->state()) : Json()}));
      }));
}

void show_and_follow(const CallPtr& call, const SessionPtr& session) {
  if (!call->flag("json") && !call->flag("live"))
    call->print(printable(status_text(session->state(), session->now())) + '\n');
  follow_to_the_end(*session, call);
}

void give_the_agents_report(Daemon& daemon, const CallPtr& call, const SessionPtr& session) {
  daemon.loop.offload(
      Lane::work,
      [charter = session->state().charter, caller = caller_of(call->params())] {
        return read_branch_facts(charter, caller);
      },
      [call, session](const Result<BranchFacts>& read) {
        complete_and_then(call, session, [call, session, facts = read ? std::optional(*read) : std::nullopt] {
          show_dashboard(call, session, facts);
        });
      });
}

}  // namespace

void command::status(Daemon& daemon, const CallPtr& call) {
  if (call->flag("all")) return show_every_project(daemon, call);
  if (call->flag("watch") && call->flag("json"))
    refuse("--json prints one document, so it cannot --watch. Use: afkctl wait --json");
  with_session(daemon, call, [&daemon, call](const SessionPtr& session) {
    point_out_trouble(daemon, *call, session);
    if (call->flag("watch") && !session->has_ended()) return show_and_follow(call, session);
    reply_from_state(*session, call, status_answer);
  });
}

void command::report(Daemon& daemon, const CallPtr& call) {
  if (call->has("html") && call->text("html").empty()) refuse("--html needs a file's name.");
  if (call->text("html") == "-" && call->flag("json")) refuse("--html - and --json both want standard output.");
  with_session(daemon, call, [&daemon, call](const SessionPtr& session) {
    point_out_trouble(daemon, *call, session);
    const bool is_agents = session->state().charter.driver == Driver::agent;
    if (call->has("html")) {
      const auto send = [&daemon, call, session] { send_the_page(daemon, call, session); };
      return is_agents ? complete_and_then(call, session, send) : send();
    }
    if (is_agents) return give_the_agents_report(daemon, call, session);
    reply_from_state(*session, call, report_answer);
  });
}

void command::wait(Daemon& daemon, const CallPtr& call) {
  with_session(daemon, call, [call](const SessionPtr& session) {
    if (session->has_ended()) return reply_from_state(*session, call, final_answer);
    show_and_follow(call, session);
  });
}

}  // namespace afk
