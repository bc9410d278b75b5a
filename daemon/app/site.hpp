#pragma once

#include "app/daemon.hpp"
#include "web/server.hpp"

namespace afk {

/// The live page. Each project has a token, the first part of every path, which opens that project and no other.
///
///   GET  /TOKEN/                     the page of the project's latest session
///   GET  /TOKEN/diff/SESSION/TASK    by the task's position
///   POST /TOKEN/act                  {method, session, subject, verb}
class Site {
 public:
  Site(Daemon& daemon, std::uint16_t port);

  /// The same for a project each time.
  std::string address_for(const std::string& project, Variables caller);
  [[nodiscard]] std::uint16_t port() const { return server_.port(); }

 private:
  struct Guest {
    std::string token;
    Variables caller;
  };

  void serve(const WebRequest& request, const WebServer::Respond& respond);

  Daemon& daemon_;
  /// By project.
  std::map<std::string, Guest> guests_;
  WebServer server_;
};

}  // namespace afk
