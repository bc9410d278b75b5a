#include "app/opening/track_record.hpp"

#include <algorithm>

namespace afk {

std::vector<Precedent> TrackRecord::precedents_of(const Task& task) {
  auto earlier = store_.precedents(project_, task.fingerprint);
  auto& longest = longest_times_[task.fingerprint];
  for (const auto& old : earlier) longest = std::max(longest, old.progress.agent_time);
  return earlier;
}

void TrackRecord::weigh(std::vector<Task>& tasks) {
  if (is_empty()) return;
  constexpr int mean_weight = 10;
  std::map<std::size_t, Duration> times;
  Duration total{};
  for (std::size_t index = 0; index < tasks.size(); ++index) {
    if (!longest_times_.contains(tasks[index].fingerprint)) precedents_of(tasks[index]);
    if (const auto longest = longest_times_.at(tasks[index].fingerprint); longest > 0ms)
      total += times[index] = longest;
  }
  for (std::size_t index = 0; !times.empty() && index < tasks.size(); ++index) {
    const auto relative = times.contains(index) ? times[index] * mean_weight * std::ssize(times) / total : mean_weight;
    tasks[index].weight = static_cast<int>(std::clamp<std::int64_t>(relative, 1, 1000));
  }
}

}  // namespace afk
