#include "app/instance.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <csignal>

#include "common/error.hpp"
#include "common/process.hpp"
#include "proto/transport.hpp"

namespace afk {
namespace {

constexpr Duration longest_wait_for_the_lock = 45s;
constexpr Duration between_looks = 50ms;

}  // namespace

Fd become_the_daemon(const Places& places, bool patient) {
  auto lock = open_file(places.pid_file(), O_RDWR | O_CREAT);
  const auto holder = [&] { return parse_integer(trim(read_back(lock))).value_or(0); };
  for (Duration waited{}; flock(lock.get(), LOCK_EX | LOCK_NB) != 0; waited += between_looks) {
    if (!patient || waited > longest_wait_for_the_lock) {
      refuse("another daemon (process ", holder(), ") already serves ", places.state.string(),
             ". End it with: afkctl shutdown");
    }
    if (connect_to(places.socket)) return {};
    // Its socket may have been removed. By now it has written its id, and SIGHUP makes it listen again.
    if (waited == 4 * between_looks) signal_process(watch_process(static_cast<pid_t>(holder())).get(), SIGHUP);
    wait_readable({}, between_looks);
  }
  const auto pid = cat(getpid(), '\n');
  if (pwrite(lock.get(), pid.data(), pid.size(), 0) < 0 || ftruncate(lock.get(), static_cast<off_t>(pid.size())) != 0) {
    fail_with_errno(places.pid_file().string());
  }
  return lock;
}

}  // namespace afk
