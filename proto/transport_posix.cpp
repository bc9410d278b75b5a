#include "proto/transport_posix.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "common/error.hpp"

namespace afk {
namespace {

constexpr std::size_t most_descriptors = 4;

class Address {
 public:
  explicit Address(const Path& path) {
    auto name = path.string();
    if (name.size() >= sizeof address_.sun_path) name = shorter_name(path, folder_);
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
  msghdr message{.msg_iov = &payload, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = sizeof control};
};

Fd make_socket() {
  Fd made(socket(AF_UNIX, stream_type(), 0));
  if (!made) fail_with_errno("cannot make a socket");
  return made;
}

void start_listening(const Fd& listener) {
  if (fcntl(listener.get(), F_SETFL, O_NONBLOCK) != 0 || listen(listener.get(), SOMAXCONN) != 0)
    fail_with_errno("cannot listen");
}

}  // namespace

Fd connect_to(const Path& address) {
  auto connection = make_socket();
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
  auto listener = make_socket();
  // Nobody can connect before it listens, so it is never open to others.
  if (bind(listener.get(), Address(address).get(), sizeof(sockaddr_un)) != 0 || chmod(address.c_str(), 0600) != 0) {
    fail_with_errno(cat("cannot listen on ", address.string()));
  }
  start_listening(listener);
  return listener;
}

std::pair<Fd, std::uint16_t> listen_on_loopback(std::uint16_t port) {
  Fd listener(socket(AF_INET, stream_type(), 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  const int yes = 1;
  if (setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
      bind(listener.get(), reinterpret_cast<sockaddr*>(&address), size) != 0 ||
      getsockname(listener.get(), reinterpret_cast<sockaddr*>(&address), &size) != 0) {
    fail_with_errno(cat("cannot listen on 127.0.0.1:", port));
  }
  start_listening(listener);
  return {std::move(listener), ntohs(address.sin_port)};
}

std::pair<Fd, Fd> make_stream_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, stream_type(), 0, ends.data()) != 0) fail_with_errno("cannot make a socket");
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
  if (recvmsg(stream, &envelope.message, receiving_flags()) <= 0) return {};
  const auto* header = CMSG_FIRSTHDR(&envelope.message);
  if (header == nullptr) return {};
  std::vector<int> numbers((header->cmsg_len - CMSG_LEN(0)) / sizeof(int));
  std::memcpy(numbers.data(), CMSG_DATA(header), numbers.size() * sizeof(int));
  return {numbers.begin(), numbers.end()};
}

}  // namespace afk
