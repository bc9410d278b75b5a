#include "app/commands/commands.hpp"
#include "app/opening/request.hpp"
#include "app/retention.hpp"
#include "common/clock.hpp"

namespace afk {

void command::gc(Daemon& daemon, const CallPtr& call) {
  const auto age = call->has("older-than") ? parse_duration(call->text("older-than"), 24h) : usual_retention;
  if (!age) refuse("--older-than must be a duration such as 7d, or 0 for every session that has ended.");
  const std::string project = project_of(call->params());
  auto reservation = capture([&] { return daemon.sessions.reserve(project); }).value_or(nullptr);
  Sweep sweep{.project = project,
              .caller = caller_of(call->params()),
              .before = wall_time() - *age,
              .is_dry_run = call->flag("dry-run"),
              .may_prune_objects = reservation != nullptr,
              .looks_again = true};
  daemon.loop.offload(
      Lane::apart, [&daemon, sweep = std::move(sweep)] { return collect_garbage(daemon.store, daemon.places, sweep); },
      then(call,
           [call, reservation = std::move(reservation)](std::string text) { call->reply({.text = std::move(text)}); }));
}

}  // namespace afk
