#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "common/error.hpp"
#include "proto/transport.hpp"

namespace afk {
namespace {

constexpr std::size_t most_descriptors = 4;

/// A socket address has room for 107 bytes, so a longer path is reached through a descriptor of its folder.
class Address {
 public:
  explicit Address(const Path& path) {
    auto name = path.string();
    if (name.size() >= sizeof address_.sun_path) {
      folder_ = Fd(open(path.parent_path().c_str(), O_PATH | O_CLOEXEC));
      name = cat("/proc/self/fd/", folder_.get(), '/', path.filename().string());
    }
    if (name.size() >= sizeof address_.sun_path) fail("the socket's name is too long: ", path.string());
    name.copy(static_cast<char*>(address_.sun_path), name.size());
  }

  [[nodiscard]] const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address_); }

 private:
  Fd folder_;
  sockaddr_un address_{.sun_family = AF_UNIX};
};

/// One byte, to which descriptors can be attached.
struct Envelope {
  char byte = 0;
  iovec payload{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(most_descriptors * sizeof(int))> control{};
  msghdr message{.msg_iov = &payload, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};

Fd make_socket(int flags) {
  Fd made(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0));
  if (!made) fail_with_errno("cannot make a socket");
  return made;
}

}  // namespace

Fd connect_to(const Path& address) {
  auto connection = make_socket(0);
  if (connect(connection.get(), Address(address).get(), sizeof(sockaddr_un)) != 0) {
    if (errno == ENOENT || errno == ECONNREFUSED) return {};
    fail_with_errno(cat("cannot connect to ", address.string()));
  }
  if (!peer_is_owner(connection.get())) fail(address.string(), " is served by another user.");
  return connection;
}

Fd listen_on(const Path& address) {
  if (connect_to(address)) fail("another daemon already listens on ", address.string());
  const auto existing = fs::symlink_status(address);
  if (fs::exists(existing) && !fs::is_socket(existing) && !(fs::is_regular_file(existing) && fs::is_empty(address))) {
    fail(address.string(), " exists and is not a socket. Remove it, or set AFKD_SOCKET to another path.");
  }
  fs::create_directories(address.parent_path());
  fs::remove(address);
  auto listener = make_socket(SOCK_NONBLOCK);
  // The file takes the socket's own mode, so it is never open to others.
  if (fchmod(listener.get(), 0600) != 0 || bind(listener.get(), Address(address).get(), sizeof(sockaddr_un)) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0) {
    fail_with_errno(cat("cannot listen on ", address.string()));
  }
  return listener;
}

Fd accept_from(int listener) { return Fd(accept4(listener, nullptr, nullptr, SOCK_CLOEXEC)); }

bool peer_is_owner(int connection) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

std::pair<Fd, Fd> make_stream_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail_with_errno("cannot make a socket");
  return {Fd(ends[0]), Fd(ends[1])};
}

void send_descriptors(int stream, const std::vector<int>& descriptors) {
  const auto bytes = std::min(descriptors.size(), most_descriptors) * sizeof(int);
  Envelope envelope;
  envelope.message.msg_controllen = CMSG_SPACE(bytes);
  auto* header = CMSG_FIRSTHDR(&envelope.message);
  header->cmsg_len = CMSG_LEN(bytes);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(header), descriptors.data(), bytes);
  if (sendmsg(stream, &envelope.message, MSG_NOSIGNAL) < 0) fail_with_errno("cannot pass descriptors");
}

std::vector<Fd> receive_descriptors(int stream) {
  Envelope envelope;
  if (recvmsg(stream, &envelope.message, MSG_CMSG_CLOEXEC) <= 0) return {};
  const auto* header = CMSG_FIRSTHDR(&envelope.message);
  if (header == nullptr) return {};
  std::vector<int> numbers((header->cmsg_len - CMSG_LEN(0)) / sizeof(int));
  std::memcpy(numbers.data(), CMSG_DATA(header), numbers.size() * sizeof(int));
  return {numbers.begin(), numbers.end()};
}

}  // namespace afk
