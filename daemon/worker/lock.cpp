#include "worker/lock.hpp"

#include <fcntl.h>

#include "common/error.hpp"
#include "common/system.hpp"

namespace afk {

Fd await_lock(const Path& path, Leash& leash, const std::function<void(const Fd& holder)>& impatient) {
  auto file = open_file(path, O_RDWR | O_CREAT);
  while (true) {
    struct flock lock{.l_type = F_WRLCK};
    if (fcntl(file.get(), F_SETLK, &lock) == 0) return file;
    if (fcntl(file.get(), F_GETLK, &lock) != 0) fail_with_errno(cat("cannot lock ", path.string()));
    if (lock.l_type == F_UNLCK) continue;
    const auto holder = watch_process(lock.l_pid);
    if (!leash.called_off().empty()) impatient(holder);
    // On a shared disk the holder may be on another machine, where it cannot be watched.
    leash.wait({holder.get()}, since_boot() + (holder ? 1s : 100ms));
  }
}

}  // namespace afk
