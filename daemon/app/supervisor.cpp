#include "app/supervisor.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstddef>
#include <cstdlib>

#include "common/process.hpp"

namespace afk {
namespace {

constexpr int first_passed_descriptor = 3;

int socket_option(int fd, int name) {
  int value = 0;
  socklen_t size = sizeof value;
  return getsockopt(fd, SOL_SOCKET, name, &value, &size) == 0 ? value : 0;
}

Fd adopt_listener(std::int64_t count) {
  constexpr int fd = first_passed_descriptor;
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  if (count != 1 || getsockname(fd, reinterpret_cast<sockaddr*>(&address), &size) != 0 ||
      address.ss_family != AF_UNIX || socket_option(fd, SO_TYPE) != SOCK_STREAM ||
      socket_option(fd, SO_ACCEPTCONN) == 0) {
    refuse("the socket unit must pass one listening Unix socket: one ListenStream with a path, and Accept=no.");
  }
  fcntl(fd, F_SETFD, FD_CLOEXEC);
  fcntl(fd, F_SETFL, O_NONBLOCK);
  return Fd(fd);
}

}  // namespace

Supervisor::Supervisor() {
  const auto environment = own_environment();
  const auto number = [&](const char* name) { return parse_integer(value_of(environment, name)); };
  if (number("LISTEN_PID") == getpid()) listener_ = adopt_listener(number("LISTEN_FDS").value_or(0));
  address_ = value_of(environment, "NOTIFY_SOCKET");
  if (const auto limit = number("WATCHDOG_USEC"); limit > 0 && number("WATCHDOG_PID").value_or(getpid()) == getpid())
    heartbeat_ = std::max(Duration(*limit / 2000), 1ms);
  for (const auto* name :
       {"LISTEN_PID", "LISTEN_FDS", "LISTEN_FDNAMES", "NOTIFY_SOCKET", "WATCHDOG_USEC", "WATCHDOG_PID"})
    unsetenv(name);  // NOLINT(concurrency-mt-unsafe): before any thread starts
}

void Supervisor::tell(std::string_view news) const {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (address_.empty() || address_.size() > sizeof address.sun_path) return;
  address_.copy(static_cast<char*>(address.sun_path), address_.size());
  // The abstract namespace.
  if (address_.starts_with('@')) address.sun_path[0] = '\0';
  const Fd sender(socket(AF_UNIX, SOCK_DGRAM, 0));
  sendto(sender.get(), news.data(), news.size(), MSG_DONTWAIT, reinterpret_cast<const sockaddr*>(&address),
         static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + address_.size()));
}

Heartbeat::Heartbeat(Loop& loop, const Supervisor& supervisor)
    : supervisor_(supervisor), alarm_(loop, [this] { beat(); }) {
  if (supervisor.heartbeat()) beat();
}

void Heartbeat::beat() {
  supervisor_.tell("WATCHDOG=1");
  alarm_.ring_in(*supervisor_.heartbeat());
}

}  // namespace afk
