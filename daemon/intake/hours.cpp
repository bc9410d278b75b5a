#include "intake/hours.hpp"

#include <re2/re2.h>

#include "common/error.hpp"

namespace afk {
namespace {

std::optional<Duration> since_midnight(const std::string& text) {
  static const RE2 form(R"((\d{1,2})(?:[:.]([0-5]\d))?\s*(am|pm)?)");
  int hour = 0;
  std::string minutes;
  std::string half;
  if (!RE2::FullMatch(lower(text), form, &hour, &minutes, &half) || (!half.empty() && (hour < 1 || hour > 12)))
    return std::nullopt;
  if (!half.empty()) hour = hour % 12 + (half == "pm" ? 12 : 0);
  const Duration time = 1h * hour + 1min * parse_integer(minutes).value_or(0);
  return time > 24h ? std::nullopt : std::optional(time % 24h);
}

}  // namespace

Span Hours::next_span(Time now, Duration utc_offset) const {
  const Duration length = to > from ? to - from : to - from + 24h;
  const Time latest_start = std::chrono::floor<std::chrono::days>(now + utc_offset - from) + from - utc_offset;
  const Time start = now < latest_start + length ? latest_start : latest_start + 24h;
  return {start, start + length};
}

std::string Hours::text() const { return cat(format_time(Time(from), "%H:%M"), '-', format_time(Time(to), "%H:%M")); }

Hours read_hours(std::string_view text) {
  static const RE2 range(R"(\s*(.+?)\s*(?:-|–|—|\.\.|to)\s*(.+?)\s*)");
  std::string first;
  std::string second;
  RE2::FullMatch(text, range, &first, &second);
  const auto from = since_midnight(first);
  const auto to = since_midnight(second);
  if (!from || !to) refuse("HOURS is \"", one_line(text, 40), "\", but must be two times of day, such as 22:00-07:00.");
  return {*from, *to};
}

}  // namespace afk
