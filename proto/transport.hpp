#pragma once

// A local byte stream with a name. Each operating system has one file for what transport_posix.cpp lacks.

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "common/file.hpp"

namespace afk {

/// Empty when nobody listens there. Throws when the listener is another user, or may not be reached.
Fd connect_to(const Path& address);
/// Open to its owner alone. Replaces a stale address, and refuses one that is in use.
Fd listen_on(const Path& address);
/// TCP on 127.0.0.1, which every user of the machine can reach. Port 0 takes a free one. Returns the port too.
std::pair<Fd, std::uint16_t> listen_on_loopback(std::uint16_t port);
/// Empty when nobody is waiting.
Fd accept_from(int listener);
bool peer_is_owner(int connection);

std::pair<Fd, Fd> make_stream_pair();
/// Hands descriptors to the other end of a pair, which must call receive_descriptors at this point of the stream.
void send_descriptors(int stream, const std::vector<int>& descriptors);
std::vector<Fd> receive_descriptors(int stream);

}  // namespace afk
