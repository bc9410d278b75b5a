#include "app/commands/answers.hpp"
#include "app/commands/commands.hpp"
#include "app/commands/following.hpp"
#include "app/commands/history.hpp"
#include "app/opening/prepare.hpp"
#include "report/plan.hpp"
#include "report/session_json.hpp"
#include "report/session_text.hpp"

namespace afk {
namespace {

void open_session(Daemon& daemon, const CallPtr& call, Prepared prepared) {
  for (const auto& notice : prepared.state.charter.notices) call->notice(notice);
  if (!prepared.has_work) {
    auto json = session_json(prepared.state);
    json["session"].update({{"id", nullptr}, {"status", "completed"}, {"stopReason", "there was nothing to do"}});
    return call->reply({.text = cat("Nothing to do for ", prepared.state.charter.source, ".\n"),
                        .data = call->flag("json") ? json : Json()});
  }
  if (!call->flag("json")) call->print(printable(opening_text(prepared.state)));
  auto& session =
      *daemon.sessions.open(std::move(prepared.state), std::move(prepared.provisions), std::move(prepared.contact));
  if (!call->flag("detach")) return follow_to_the_end(session, call);
  constexpr auto detached = "It runs in the background. Look in with afkctl status; follow it with afkctl wait.\n";
  session.follow([call](LiveSession& recorded, const std::vector<News>&) {
    call->flag("json") ? reply_from_state(recorded, call, json_or(status_text)) : call->reply({.text = detached});
    return false;
  });
}

void show_plan(Daemon& daemon, const CallPtr& call, Request request) {
  daemon.loop.offload(
      Lane::apart,
      [&daemon, request = std::move(request), id = call->id(), as_json = call->flag("json")] {
        const auto state = prepare_plan(request, daemon.places, daemon.store);
        const auto forecast = forecast_from_history(daemon.store, state);
        auto answer =
            as_json ? Answer{.data = plan_json(state)} : Answer{.text = plan_text(state) + forecast_text(forecast)};
        if (as_json) answer.data["forecast"] = forecast_json(forecast);
        return std::pair(state.charter.notices, reply_line(id, std::move(answer)));
      },
      then(call, [call](std::pair<Strings, std::string> planned) {
        if (!planned.first.empty()) call->notice(join(planned.first, "\n"));
        call->reply_with_line(std::move(planned.second));
      }));
}

void begin(Daemon& daemon, const CallPtr& call, Request request) {
  if (call->flag("dry-run")) return show_plan(daemon, call, std::move(request));
  auto reservation = daemon.sessions.reserve(request.project);
  daemon.loop.offload(
      Lane::apart,
      [&daemon, request = std::move(request)] { return prepare_run(request, daemon.places, daemon.store); },
      then(call, [&daemon, call, reservation = std::move(reservation)](Prepared prepared) {
        open_session(daemon, call, std::move(prepared));
      }));
}

}  // namespace

void command::plan(Daemon& daemon, const CallPtr& call) { show_plan(daemon, call, Request(call->params())); }

void command::run(Daemon& daemon, const CallPtr& call) { begin(daemon, call, Request(call->params())); }

void command::sync(Daemon& daemon, const CallPtr& call) {
  Request request(call->params());
  request.mission.source = Mission::Source::stacks;
  begin(daemon, call, std::move(request));
}

}  // namespace afk
