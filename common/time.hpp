#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace afk {

using Duration = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Duration>;
using namespace std::chrono_literals;  // NOLINT(google-global-names-in-headers)

constexpr Duration longest_duration = 24h * 365;

/// Reads "90s", "45m", "1.5h", "1h 30m", "20 minutes"; a bare number counts in `bare_unit`. At most a year.
std::optional<Duration> parse_duration(std::string_view text, Duration bare_unit = 1s);
/// For a number from another program, which may be anything.
Time time_from_seconds(double since_1970);
/// "1h 59m", "4m 10s", "12s", "0.3s".
std::string format_duration(Duration duration);
/// "2027-01-02T18:15:00.000Z".
std::string format_iso(Time time);
/// strftime, in UTC shifted by `utc_offset`.
std::string format_time(Time time, const char* pattern, Duration utc_offset = {});

}  // namespace afk
