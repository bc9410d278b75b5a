#include "app/commands/commands.hpp"

namespace afk {

void obey(Daemon& daemon, const CallPtr& call) {
  static const std::map<std::string_view, void (*)(Daemon&, const CallPtr&)> table{
      {"plan", command::plan}, {"run", command::run},   {"status", command::status}, {"report", command::report},
      {"wait", command::wait}, {"logs", command::logs}, {"stop", command::stop},     {"shutdown", command::shutdown},
  };
  table.at(call->method().name)(daemon, call);
}

void command::shutdown(Daemon& daemon, const CallPtr& call) {
  call->reply({});
  daemon.shut_down();
}

}  // namespace afk
