#include "report/slot_use.hpp"

#include <algorithm>

namespace afk {

std::string describe_slot_use(const SlotUse& use) {
  auto total = use.busy;
  std::vector<std::pair<Duration, std::string>> waits;
  for (const auto& [cause, time] : use.idle) total += waits.emplace_back(time, cause).first;
  if (total == 0ms) return "";
  const auto percent = [&](Duration part) { return (part * 100 + total / 2) / total; };
  std::ranges::sort(waits, std::greater());
  Strings parts;
  for (const auto& [time, cause] : waits) {
    if (percent(time) > 0) parts.push_back(cat(cause, ' ', percent(time), '%'));
  }
  return cat("busy ", percent(use.busy), "% of the time", parts.empty() ? "" : "; idle for ", join(parts, ", "));
}

Json slot_use_json(const SlotUse& use) {
  auto idle = Json::object();
  for (const auto& [cause, time] : use.idle) idle[cause] = time.count();
  return {{"busyMs", use.busy.count()}, {"idleMs", std::move(idle)}};
}

}  // namespace afk
