#pragma once

// The system clock and this process's time zone.

#include <string_view>

#include "common/time.hpp"

namespace afk {

Time wall_time();
Duration utc_offset_at(Time time);
/// The next moment at which a local clock shows "07:00", "7am" or "6:30pm"; or "@" and seconds since 1970.
Time read_until(std::string_view text, Time now = wall_time());

}  // namespace afk
