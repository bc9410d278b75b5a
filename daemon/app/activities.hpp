#pragma once

#include "report/glance.hpp"

namespace afk {

/// From the end of each running attempt's log, and its worker's tab. Two small reads for each.
Activities read_activities(const State& state);

}  // namespace afk
