#pragma once

#include "common/file.hpp"
#include "common/places.hpp"

namespace afk {

Places own_places();
/// Connects to the daemon, and starts it first if none listens and AFKD_AUTOSTART allows. Throws Exit::unreachable.
Fd reach_daemon(const Places& places);
/// Returns once no daemon holds the state directory.
void wait_until_gone(const Places& places);

}  // namespace afk
