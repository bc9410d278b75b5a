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

Activities read_activities(const State& state) {
  Activities activities;
  for (const auto& [id, effect] : state.pending) {
    const auto attempt = state.attempts.find(id);
    if (attempt == state.attempts.end()) continue;
    const Path log = log_of(state, attempt->second);
    // Neither file is there at first.
    activities[id] = {capture([&] { return latest_action(end_of_log(log), attempt->second.kind); }).value_or(""),
                      capture([&] {
                        return from_text<Usage>(read_file(log.parent_path() / attempt_file::usage));
                      }).value_or(Usage{})};
  }
  return activities;
}

}  // namespace afk
