#include "worker/serve.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "common/codec.hpp"
#include "common/system.hpp"
#include "proto/message.hpp"
#include "worker/performance.hpp"

namespace afk {
namespace {

/// Takes the attempt's lock. A worker that holds it has outlived its daemon: it is followed to its end.
Fd claim(const Job& job, Leash& leash) {
  fs::create_directories(job.folder);
  auto file = open_file(Path(job.folder) / "lock", O_RDWR | O_CREAT);
  while (true) {
    struct flock lock{.l_type = F_WRLCK};
    if (fcntl(file.get(), F_SETLK, &lock) == 0) return file;
    if (fcntl(file.get(), F_GETLK, &lock) != 0) fail_with_errno("cannot lock the attempt");
    const auto holder = lock.l_type == F_UNLCK ? Fd() : watch_process(lock.l_pid);
    // On a shared disk the holder may be on another machine, where it cannot be watched.
    if (!holder && lock.l_type != F_UNLCK) leash.wait({}, since_boot() + 100ms);
    for (bool has_ended = !holder; !has_ended;) {
      if (!leash.called_off().empty()) signal_process(holder.get(), SIGTERM);
      has_ended = leash.wait({holder.get()}, since_boot() + longest_duration)[0];
    }
  }
}

Json run_once(const Job& job, Channel& daemon, Performing& elsewhere) {
  Leash leash(daemon, job);
  const auto lock = claim(job, leash);
  const auto spool = Path(job.folder) / attempt_file::result;
  // Half a file, after a kill or a power cut, counts as none: the slot still holds the work.
  if (auto earlier = parse_json(read_file_if_any(spool).value_or(""))) return std::move(*earlier);
  const auto outcome = job.posting ? elsewhere(job, leash) : perform(job, leash);
  auto result = encode(outcome);
  if (!outcome.is_void()) std::ignore = capture([&] { write_file(spool, dump(result)); });
  return result;
}

}  // namespace

void serve_one_job(Performing& elsewhere) {
  become_keeper_of_descendants();
  Channel daemon(STDIN_FILENO, STDOUT_FILENO);
  const auto request = daemon.receive();
  if (!request) return;
  const auto& params = member(*request, "params");
  const auto result = capture([&] {
    if (text_at(params, "version") != version()) {
      fail("afk-worker is version ", version(), " but the daemon is ", text_at(params, "version"),
           ". Run: afkctl shutdown");
    }
    return run_once(decode<Job>(member(params, "job")), daemon, elsewhere);
  });
  const auto& id = member(*request, "id");
  daemon.send(result ? make_result(id, *result) : make_error(id, 1, result.error().what()));
}

}  // namespace afk
