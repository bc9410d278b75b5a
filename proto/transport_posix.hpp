#pragma once

// What transport_posix.cpp needs of each system. Nothing else includes it.

#include "proto/transport.hpp"

namespace afk {

/// SOCK_STREAM and the flags for recvmsg, with close-on-exec where the system has it.
int stream_type();
int receiving_flags();
/// For a path that does not fit a socket address. The name holds for as long as `folder` is open.
std::string shorter_name(const Path& path, Fd& folder);

}  // namespace afk
