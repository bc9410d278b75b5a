#include "common/clock.hpp"

#include <ctime>

#include "common/error.hpp"

namespace afk {
namespace {

std::tm local_fields(Time time) {
  const std::time_t seconds = time.time_since_epoch() / 1s;
  std::tm fields{};
  localtime_r(&seconds, &fields);
  return fields;
}

std::optional<std::tm> read_time_of_day(const std::string& text) {
  for (const auto* pattern : {"%H:%M", "%H:%M:%S", "%I %p", "%I:%M %p"}) {
    std::tm fields{};
    if (const auto* rest = strptime(text.c_str(), pattern, &fields); rest != nullptr && *rest == 0) return fields;
  }
  return std::nullopt;
}

}  // namespace

Time wall_time() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

Duration utc_offset_at(Time time) { return std::chrono::seconds(local_fields(time).tm_gmtoff); }

Time read_until(std::string_view text, Time now) {
  if (const auto seconds = text.starts_with('@') ? parse_integer(text.substr(1)) : std::nullopt) {
    const auto from_now = std::max<std::int64_t>(*seconds, 0) - now.time_since_epoch() / 1s;
    if (from_now > 0 && from_now < longest_duration / 1s) return Time(std::chrono::seconds(*seconds));
  }
  const auto wanted = read_time_of_day(std::string(trim(text)));
  if (!wanted) refuse("--until is \"", one_line(text, 40), "\", but must be a time of day such as 07:00.");
  // By the calendar, because the night on which clocks change is not 24 hours long.
  for (int days = 0;; ++days) {
    auto fields = local_fields(now);
    fields.tm_mday += days;
    fields.tm_hour = wanted->tm_hour;
    fields.tm_min = wanted->tm_min;
    fields.tm_sec = wanted->tm_sec;
    fields.tm_isdst = -1;
    if (const Time at(std::chrono::seconds(std::mktime(&fields))); at > now) return at;
  }
}

}  // namespace afk
