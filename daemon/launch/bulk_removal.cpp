#include "launch/bulk_removal.hpp"

#include <fcntl.h>

#include <atomic>

#include "common/folder.hpp"
#include "common/system.hpp"

namespace afk {
namespace {

constexpr Duration time_to_wind_up = 3s;

std::atomic<Duration>& end_of_removals() {
  static std::atomic<Duration> end{Duration::max()};
  return end;
}

}  // namespace

void remove_in_bulk(const Path& folder) {
  remove_entry(AT_FDCWD, folder.string(), [] { return since_boot() >= end_of_removals().load(); });
}

void wind_up_removals() { end_of_removals() = since_boot() + time_to_wind_up; }

}  // namespace afk
