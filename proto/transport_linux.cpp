#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/text.hpp"
#include "proto/transport_posix.hpp"

namespace afk {

int stream_type() { return SOCK_STREAM | SOCK_CLOEXEC; }
int receiving_flags() { return MSG_CMSG_CLOEXEC; }

std::string shorter_name(const Path& path, Fd& folder) {
  folder = Fd(open(path.parent_path().c_str(), O_PATH | O_CLOEXEC));
  return cat("/proc/self/fd/", folder.get(), '/', path.filename().string());
}

Fd accept_from(int listener) { return Fd(accept4(listener, nullptr, nullptr, SOCK_CLOEXEC)); }

bool peer_is_owner(int connection) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

}  // namespace afk
