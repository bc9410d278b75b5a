#pragma once

#include <optional>

#include "common/describe.hpp"
#include "common/time.hpp"

namespace afk {

/// How much of the provider's weekly allowance is used, by everything on the account.
struct AllowanceReading {
  double percent = 0;
  Time resets;
};
AFK_FIELDS(AllowanceReading, percent, resets)

/// Adds up how far the readings have risen since the first.
struct AllowanceMeter {
  std::optional<AllowanceReading> last;
  double used = 0;

  void take(const AllowanceReading& reading) {
    const bool is_new_week = last && reading.resets > last->resets + 24h;
    // Readings from several agents can arrive out of order, so only a rise counts.
    if (last && !is_new_week && (reading.percent <= last->percent || reading.resets < last->resets - 24h)) return;
    if (last) used += reading.percent - (is_new_week ? 0 : last->percent);
    last = reading;
  }
};
AFK_FIELDS(AllowanceMeter, last, used)

}  // namespace afk
