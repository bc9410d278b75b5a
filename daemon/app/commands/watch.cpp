#include "app/commands/commands.hpp"
#include "app/opening/prepare.hpp"
#include "common/clock.hpp"

namespace afk {

void command::watch(Daemon& daemon, const CallPtr& call) {
  auto& watches = daemon.watches;
  const auto show = [&watches, call](const std::string& more) {
    call->reply(call->flag("json") ? Answer{.data = watches.to_json()} : Answer{.text = watches.describe() + more});
  };
  if (call->flag("list")) return show("");
  if (call->flag("off")) {
    // Its folder may be gone.
    const auto project = capture([&] { return project_of(call->params()); }).value_or(call->text("path"));
    if (!watches.remove(project)) refuse(project.string(), " is not watched. See: afkctl watch --list");
    return show(daemon.sessions.find(project) ? "The session that is at work goes on. End it with: afkctl stop\n" : "");
  }

  Request request(call->params());
  request.mission.source = Mission::Source::issues;
  WatchOrder order{.project = request.project,
                   .params = dump(call->params()),
                   .hours = call->has("hours") ? read_hours(call->text("hours")) : Hours{},
                   .zone_shift = request.utc_offset - utc_offset_at(wall_time()),
                   .every = call->has("every") ? read_budget("--every", call->text("every")) : 1min};
  daemon.loop.offload(
      Lane::apart,
      [&daemon, request = std::move(request)] { return rehearse_run(request, daemon.places, daemon.store); },
      then(call, [&watches, call, show, order = std::move(order)](const Strings& notices) {
        for (const auto& notice : notices) call->notice(notice);
        watches.set(order);
        show("To end it: afkctl watch --off\n");
      }));
}

}  // namespace afk
