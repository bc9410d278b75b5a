#pragma once

#include "common/places.hpp"

namespace afk {

/// Makes this process the state directory's one daemon, for as long as it holds the result.
///
/// When `patient`, it waits for one that is shutting down, and returns empty once another answers on the socket.
Fd become_the_daemon(const Places& places, bool patient);

}  // namespace afk
