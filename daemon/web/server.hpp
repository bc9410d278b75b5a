#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <string>

#include "loop/stream.hpp"

namespace afk {

struct WebRequest {
  bool is_post = false;
  std::string target;
  std::string body;
};

struct WebResponse {
  int status = 200;
  std::string body;
  bool is_html = false;
};

/// HTTP on 127.0.0.1, one request to a connection. Its handler sees only requests that name this server as their Host,
/// and that no other site's page made.
class WebServer {
 public:
  /// Only the first response counts.
  using Respond = std::function<void(WebResponse)>;
  using Handler = std::function<void(const WebRequest&, const Respond&)>;

  /// Port 0 takes a free one.
  WebServer(Loop& loop, std::uint16_t port, Handler handler);
  WebServer(const WebServer&) = delete;
  WebServer& operator=(const WebServer&) = delete;
  WebServer(WebServer&&) = delete;
  WebServer& operator=(WebServer&&) = delete;
  ~WebServer();

  [[nodiscard]] std::uint16_t port() const { return port_; }

 private:
  class Exchange;

  WebServer(Loop& loop, std::pair<Fd, std::uint16_t> listening, Handler handler);
  void accept(int listener);

  Loop& loop_;
  std::uint16_t port_;
  Handler handler_;
  /// Oldest first.
  std::list<std::shared_ptr<Exchange>> exchanges_;
  Watch listener_;
};

}  // namespace afk
