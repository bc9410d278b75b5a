#include "app/daemon.hpp"

#include "app/commands/commands.hpp"
#include "app/log.hpp"
#include "proto/transport.hpp"

namespace afk {
namespace {

// Workers take ten seconds to stop and a little longer to save. Past this they are left to the next daemon.
constexpr Duration longest_shutdown = 30s;

}  // namespace

Daemon::Daemon(Places where)
    : places(std::move(where)),
      store(places.database()),
      recorder(loop, store),
      sessions(loop, places, store, recorder) {}

void Daemon::listen() {
  if (is_shutting_down || (server && connect_to(places.socket))) return;
  server = std::make_unique<Server>(loop, listen_on(places.socket), [this](const CallPtr& call) { obey(*this, call); });
}

void Daemon::shut_down() {
  if (std::exchange(is_shutting_down, true)) return;
  log_info("shutting down");
  server.reset();
  std::error_code already_gone;
  fs::remove(places.socket, already_gone);
  auto patience = std::make_unique<Alarm>(loop, [this] { loop.stop(); });
  patience->ring_in(longest_shutdown);
  sessions.suspend_all([this, patience = std::move(patience)] { loop.stop(); });
}

}  // namespace afk
