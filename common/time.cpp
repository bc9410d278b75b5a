#include "common/time.hpp"

#include <array>
#include <cmath>
#include <ctime>

#include "common/text.hpp"

namespace afk {
namespace {

std::optional<Duration> unit_named(std::string_view name) {
  if (name == "ms") return 1ms;
  if (name.size() > 1 && name.ends_with('s')) name.remove_suffix(1);
  if (name == "s" || name == "sec" || name == "second") return 1s;
  if (name == "m" || name == "min" || name == "minute") return 1min;
  if (name == "h" || name == "hr" || name == "hour") return 1h;
  if (name == "d" || name == "day") return 24h;
  return std::nullopt;
}

std::string_view take_while(std::string_view& text, std::string_view letters) {
  const auto taken = text.substr(0, text.find_first_not_of(letters));
  text = trim(text.substr(taken.size()));
  return taken;
}

}  // namespace

std::optional<Duration> parse_duration(std::string_view text, Duration bare_unit) {
  const auto lowered = lower(trim(text));
  std::string_view rest = lowered;
  double total = 0;
  bool first = true;
  while (first || !rest.empty()) {
    const auto amount = parse_decimal(take_while(rest, "0123456789."));
    const auto name = take_while(rest, "abcdefghijklmnopqrstuvwxyz");
    const auto unit = name.empty() && first && rest.empty() ? bare_unit : unit_named(name);
    if (!amount || !unit) return std::nullopt;
    total += *amount * static_cast<double>(unit->count());
    first = false;
  }
  if (total > static_cast<double>(longest_duration.count())) return std::nullopt;
  return Duration(std::llround(total));
}

Time time_from_seconds(double since_1970) {
  return Time(Duration(std::llround(std::clamp(since_1970, 0.0, 1e12) * 1000)));
}

std::string format_duration(Duration duration) {
  const auto seconds = std::max<Duration>(duration, 0ms) / 1s;
  const auto pair = [](auto large, char large_unit, auto small, char small_unit) {
    return small == 0 ? cat(large, large_unit) : cat(large, large_unit, ' ', small, small_unit);
  };
  if (seconds >= 3600) return pair(seconds / 3600, 'h', seconds % 3600 / 60, 'm');
  if (seconds >= 60) return pair(seconds / 60, 'm', seconds % 60, 's');
  const auto tenths = std::max<Duration>(duration, 0ms) % 1s / 100ms;
  return seconds >= 10 || tenths == 0 ? cat(seconds, 's') : cat(seconds, '.', tenths, 's');
}

std::string format_iso(Time time) {
  const auto milliseconds = std::to_string(1000 + (time.time_since_epoch() % 1s).count());
  return cat(format_time(time, "%Y-%m-%dT%H:%M:%S."), milliseconds.substr(1), 'Z');
}

std::string format_time(Time time, const char* pattern, Duration utc_offset) {
  const std::time_t seconds = (time + utc_offset).time_since_epoch() / 1s;
  std::tm fields{};
  gmtime_r(&seconds, &fields);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), pattern, &fields)};
}

}  // namespace afk
