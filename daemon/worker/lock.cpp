#include "worker/lock.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <thread>

#include "common/error.hpp"
#include "common/system.hpp"
#include "proto/transport.hpp"

namespace afk {

Fd await_lock(const Path& lock, Leash& leash) {
  auto file = open_file(lock, O_RDWR | O_CREAT);
  while (flock(file.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) fail_with_errno(cat("cannot lock ", lock.string()));
    // No descriptor says when a lock is free, so a thread waits for it and then closes its end.
    auto [ours, theirs] = make_stream_pair();
    std::thread([twin = Fd(fcntl(file.get(), F_DUPFD_CLOEXEC, 0)), end = std::move(theirs)]() mutable {
      flock(twin.get(), LOCK_EX);
      twin.close();
    }).detach();
    for (bool is_free = false; !is_free; is_free = leash.wait({ours.get()}, since_boot() + longest_duration)[0]) {
      if (!leash.called_off().empty()) fail(leash.called_off());
    }
  }
  return file;
}

}  // namespace afk
