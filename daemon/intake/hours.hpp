#pragma once

#include "common/describe.hpp"
#include "common/time.hpp"

namespace afk {

struct Span {
  Time start;
  Time end;
};

/// A stretch of every day, which may cross midnight. From a time to the same time is the whole day.
struct Hours {
  /// Since midnight.
  Duration from{};
  Duration to{};

  /// The stretch that holds `now`, or else the next.
  [[nodiscard]] Span next_span(Time now, Duration utc_offset) const;
  /// "22:00-07:00".
  [[nodiscard]] std::string text() const;
};
AFK_FIELDS(Hours, from, to)

/// Reads "22:00-07:00", "22-7" or "10pm to 7am".
Hours read_hours(std::string_view text);

}  // namespace afk
