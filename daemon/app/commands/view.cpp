#include "app/commands/answers.hpp"
#include "app/commands/commands.hpp"
#include "app/commands/following.hpp"
#include "app/commands/history.hpp"
#include "app/commands/lookup.hpp"
#include "app/opening/request.hpp"
#include "app/pages.hpp"
#include "common/clock.hpp"
#include "git/work_branch.hpp"
#include "report/dashboard.hpp"
#include "report/session_json.hpp"
#include "report/session_text.hpp"

namespace afk {
namespace {

void point_out_trouble(Daemon& daemon, Call& call, const Bot* bot) {
  if (const auto& problem = daemon.recorder.problem(); !problem.empty()) {
    call.notice(cat("Nothing new starts until the record can be written: ", problem));
  }
  if (bot != nullptr && !bot->problem().empty()) call.notice(bot->problem());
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
void send_the_page(Loop& loop, const CallPtr& call, State state, Time now) {
  loop.offload(
      Lane::work,
      [state = std::move(state), now, id = call->id(), params = call->params()] {
        const auto file = text_at(params, "html");
        Answer answer{.text = file == "-" ? "" : cat("Wrote ", file, '\n')};
        if (is_true(params, "json")) answer.data = session_json(state);
        const auto html = draw_page(state, now, caller_of(params), false);
        return std::pair(notification_line("file", {{"text", html}}), reply_line(id, std::move(answer)));
      },
      then(call, [call](std::pair<std::string, std::string> lines) {
        call->notify_with_line(std::move(lines.first));
        call->when_sent([call, reply = std::move(lines.second)]() mutable { call->reply_with_line(std::move(reply)); });
      }));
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
  const auto in_memory = [&daemon, call](const SessionPtr& session) {
    point_out_trouble(daemon, *call, session->messenger().bot());
    if (call->flag("watch") && !session->has_ended()) return show_and_follow(*session, call);
    reply_from_state(*session, call, json_or(status_text));
  };
  with_session(daemon, call, in_memory, [&daemon, call](State state) {
    point_out_trouble(daemon, *call, nullptr);
    reply_from_state(daemon.loop, std::move(state), wall_time(), call, json_or(status_text));
  });
}

void command::report(Daemon& daemon, const CallPtr& call) {
  if (call->has("html") && call->text("html").empty()) refuse("--html needs a file's name.");
  if (call->text("html") == "-" && call->flag("json")) refuse("--html - and --json both want standard output.");
  const auto show = [&loop = daemon.loop, call](State state, Time now) {
    call->has("html") ? send_the_page(loop, call, std::move(state), now)
                      : reply_from_state(loop, std::move(state), now, call, json_or(report_text));
  };
  const auto in_memory = [&daemon, call, show](const SessionPtr& session) {
    point_out_trouble(daemon, *call, session->messenger().bot());
    const auto send = [session, show] {
      session->copy_state([session, show](State state) { show(std::move(state), session->now()); });
    };
    if (session->state().charter.driver == Driver::daemon) return send();
    call->has("html") ? complete_and_then(call, session, send) : give_the_agents_report(daemon, call, session);
  };
  with_session(daemon, call, in_memory, [&daemon, call, show](State state) {
    point_out_trouble(daemon, *call, nullptr);
    show(std::move(state), wall_time());
  });
}

void command::wait(Daemon& daemon, const CallPtr& call) {
  const auto in_memory = [call](const SessionPtr& session) {
    session->has_ended() ? reply_from_state(*session, call, final_answer) : show_and_follow(*session, call);
  };
  with_session(daemon, call, in_memory, [&daemon, call](State state) {
    reply_from_state(daemon.loop, std::move(state), wall_time(), call, final_answer);
  });
}

}  // namespace afk
