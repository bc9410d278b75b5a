#pragma once

#include <functional>
#include <memory>

#include "app/sessions.hpp"
#include "rpc/server.hpp"

namespace afk {

/// Everything that a command can reach.
struct Daemon {
  explicit Daemon(Places where);

  /// Also after its socket was removed.
  void listen();
  /// Stops listening, saves the work in progress and ends the loop.
  void shut_down();

  Places places;
  Store store;
  Loop loop;
  Recorder recorder;
  Sessions sessions;
  std::unique_ptr<Server> server;
  bool is_shutting_down = false;
};

}  // namespace afk
