#include "app/activities.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "common/codec.hpp"
#include "report/evidence.hpp"
#include "worker/job.hpp"

namespace afk {
namespace {

/// Whole lines only: the rest of a secret that was cut in two would not be known for one.
std::string end_of_log(const Path& path) {
  constexpr off_t window = 8192;
  const auto log = open_file(path, O_RDONLY);
  const auto start = lseek(log.get(), std::max<off_t>(lseek(log.get(), 0, SEEK_END) - window, 0), SEEK_SET);
  auto text = read_all(log.get(), window);
  return start == 0 ? text : text.erase(0, text.find('\n'));
}

}  // namespace

std::vector<RunningLog> running_logs(const State& state) {
  std::vector<RunningLog> logs;
  for (const auto& [id, effect] : state.pending) {
    if (const auto attempt = state.attempts.find(id); attempt != state.attempts.end())
      logs.push_back({id, attempt->second.kind, log_of(state, attempt->second)});
  }
  return logs;
}

Activities read_activities(const std::vector<RunningLog>& logs) {
  Activities activities;
  for (const auto& log : logs) {
    // Neither file is there at first.
    activities[log.attempt] = {capture([&] { return latest_action(end_of_log(log.path), log.kind); }).value_or(""),
                               capture([&] {
                                 return from_text<Usage>(read_file(log.path.parent_path() / attempt_file::usage));
                               }).value_or(Usage{})};
  }
  return activities;
}

}  // namespace afk
