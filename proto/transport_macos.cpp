// Compiled by the lint step, and never yet run.

#include <sys/socket.h>
#include <unistd.h>

#include "common/error.hpp"
#include "proto/transport_posix.hpp"

namespace afk {

// There is no close-on-exec flag here, and no need of one: spawn passes on only what it is given.
int stream_type() { return SOCK_STREAM; }
int receiving_flags() { return 0; }

std::string shorter_name(const Path& path, Fd& /*folder*/) {
  fail(path.string(), " is longer than the 103 bytes that a socket's name may have. Set AFKD_HOME to a shorter path.");
}

Fd accept_from(int listener) { return Fd(accept(listener, nullptr, nullptr)); }

bool peer_is_owner(int connection) {
  uid_t user = 0;
  gid_t group = 0;
  return getpeereid(connection, &user, &group) == 0 && user == geteuid();
}

}  // namespace afk
