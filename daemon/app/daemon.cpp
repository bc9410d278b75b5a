#include "app/daemon.hpp"

#include "app/commands/commands.hpp"
#include "app/log.hpp"
#include "app/phone.hpp"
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
      bots(loop, recorder, store.bot_memories()),
      services{loop, places, recorder, bots, obey_attempt},
      sessions(services, store) {
  bots.on_update = [this](Bot& bot, const Update& update) {
    // A copy, because it may clear the original.
    if (const auto listener = setting_up) listener(bot, update);
    hear(sessions, bot, update);
  };
  bots.on_deafness = [this](Bot& bot, const ApiReply& reply) { report_deafness(sessions, bot, reply); };
}

void Daemon::listen(Fd handed) {
  if (is_shutting_down || (server && connect_to(places.socket))) return;
  owns_socket = !handed;
  server = std::make_unique<Server>(loop, handed ? std::move(handed) : listen_on(places.socket),
                                    [this](const CallPtr& call) {
                                      std::erase_if(calls, [](const auto& earlier) { return earlier.expired(); });
                                      calls.push_back(call);
                                      obey(*this, call);
                                    });
}

void Daemon::shut_down() {
  if (std::exchange(is_shutting_down, true)) return;
  log_info("shutting down");
  if (on_shutdown) on_shutdown();
  server.reset();
  site.reset();
  std::error_code already_gone;
  if (owns_socket) fs::remove(places.socket, already_gone);
  const auto end = [this] {
    // Told why, a client that is still waiting does not start another daemon.
    for (const auto& waiting : calls) {
      if (const auto call = waiting.lock())
        call->reject(Error(Exit::unreachable, "the daemon was shut down. Active sessions resume when it next starts."));
    }
    loop.stop();
  };
  auto patience = std::make_unique<Alarm>(loop, end);
  patience->ring_in(longest_shutdown);
  sessions.suspend_all([end, patience = std::move(patience)] { end(); });
}

}  // namespace afk
