#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "rpc/call.hpp"

namespace afk {

/// JSON-RPC 2.0, one value a line, for the user who owns the daemon.
class Server {
 public:
  /// What it throws goes to the caller.
  using Handler = std::function<void(const CallPtr&)>;

  Server(Loop& loop, Fd listener, Handler handler, std::size_t most_connections = 512);

 private:
  void accept(int listener);

  Loop& loop_;
  /// Shared with connections, which may outlive the listener.
  std::shared_ptr<const Handler> handler_;
  std::vector<std::weak_ptr<Stream>> connections_;
  std::size_t most_connections_;
  Watch listener_;
};

}  // namespace afk
