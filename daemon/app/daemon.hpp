#pragma once

#include <functional>
#include <memory>

#include "app/conversations.hpp"
#include "app/sessions.hpp"
#include "app/watches.hpp"
#include "rpc/server.hpp"

namespace afk {

class Site;

/// Everything that a command can reach.
struct Daemon {
  explicit Daemon(Places where);

  /// On the socket that a service manager handed over, or else on its own: also after that was removed.
  void listen(Fd handed = {});
  /// Stops listening, saves the work in progress and ends the loop.
  void shut_down();

  Places places;
  Store store;
  Loop loop;
  Recorder recorder;
  Bots bots;
  Services services;
  Sessions sessions;
  Watches watches{services, store, sessions};
  Conversations conversations;
  /// Hears every update while `afkctl telegram setup` waits.
  std::function<void(Bot&, const Update&)> setting_up;
  std::unique_ptr<Server> server;
  /// Only after `afkctl web`.
  std::shared_ptr<Site> site;
  std::function<void()> on_shutdown;
  bool owns_socket = false;
  bool is_shutting_down = false;
  std::vector<std::weak_ptr<Call>> calls;
  /// Commands of several steps, by their own address, until they have answered.
  std::map<const void*, std::shared_ptr<void>> under_way;
};

}  // namespace afk
