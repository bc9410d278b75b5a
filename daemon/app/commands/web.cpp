#include "app/commands/commands.hpp"
#include "app/commands/lookup.hpp"
#include "app/opening/request.hpp"
#include "app/site.hpp"

namespace afk {

void command::web(Daemon& daemon, const CallPtr& call) {
  if (call->flag("stop")) {
    const bool was_served = std::exchange(daemon.site, nullptr) != nullptr;
    return call->reply({.text = was_served ? "The page is no longer served.\n" : "The page was not being served.\n",
                        .data = call->flag("json") ? Json{{"url", nullptr}} : Json()});
  }
  const auto port = call->has("port") ? parse_integer(call->text("port")).value_or(0) : 0;
  if (call->has("port") && (port < 1 || port > 65535)) refuse("--port must be a number from 1 to 65535.");
  with_session(daemon, call, [&daemon, call, port](const SessionPtr& session) {
    if (daemon.site && port != 0 && port != daemon.site->port())
      refuse("the page is already served on port ", daemon.site->port(), ". To move it, first: afkctl web --stop");
    if (!daemon.site) daemon.site = std::make_shared<Site>(daemon, static_cast<std::uint16_t>(port));
    const auto address = daemon.site->address_for(session->state().charter.project, caller_of(call->params()));
    call->notice("Whoever has this address can steer the session from this machine. End it with: afkctl web --stop");
    call->reply({.text = address + '\n', .data = call->flag("json") ? Json{{"url", address}} : Json()});
  });
}

}  // namespace afk
