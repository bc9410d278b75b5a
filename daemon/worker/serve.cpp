#include "worker/serve.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include "common/codec.hpp"
#include "common/process.hpp"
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

Json run_once(const Job& job, Leash& leash, Performing& elsewhere, std::optional<Standby> standby) {
  const auto lock = claim(job, leash);
  const auto spool = Path(job.folder) / attempt_file::result;
  // Half a file, after a kill or a power cut, counts as none: the slot still holds the work.
  if (auto earlier = parse_json(read_file_if_any(spool).value_or(""))) return std::move(*earlier);
  const auto outcome = job.posting ? elsewhere(job, leash) : perform(job, leash, std::move(standby));
  auto result = encode(outcome);
  if (!outcome.is_void()) std::ignore = capture([&] { write_file(spool, dump(result)); });
  return result;
}

/// Returns the job's revival, unless this process is unfit for another job.
std::optional<Variables> answer(const Json& request, Channel& daemon, Performing& elsewhere,
                                std::optional<Standby>& standby) {
  const auto& params = member(request, "params");
  std::optional<Variables> revival;
  const auto result = capture([&] {
    if (text_at(params, "version") != version()) {
      fail("afk-worker is version ", version(), " but the daemon is ", text_at(params, "version"),
           ". Run: afkctl shutdown");
    }
    const auto job = decode<Job>(member(params, "job"));
    Leash leash(daemon, job);
    if (text_at(request, "method") == "prepare") {
      standby = prepare_slot(job, leash, Fd(lent_lock));
      if (leash.called_off().empty()) revival.emplace();
      return encode(JobResult{{.ending = Ending::normal}});
    }
    auto outcome = run_once(job, leash, elsewhere, std::exchange(standby, std::nullopt));
    if (leash.called_off().empty() && !job.posting && !job.ends_with_the_daemon) revival = job.revival;
    return outcome;
  });
  const auto& id = member(request, "id");
  daemon.send(result ? make_result(id, *result) : make_error(id, 1, result.error().what()));
  return revival;
}

/// Nothing when it is time to end.
std::optional<Json> await_request(Channel& daemon, const Variables& revival) {
  const auto signals = watch_stop_signals();
  do {  // NOLINT(*-avoid-do-while)
    while (auto message = daemon.buffered()) {
      if (message->contains("id")) return message;
      if (text_at(*message, "method") == "dismiss") return std::nullopt;
    }
    if (wait_readable({signals.get(), daemon.descriptor()}, longest_duration)[0]) return std::nullopt;
  } while (daemon.fill());
  // It went without a word, while its session may have hours to wait for a provider or an answer.
  revive_daemon(revival);
  return std::nullopt;
}

}  // namespace

void serve_jobs(Performing& elsewhere) {
  become_keeper_of_descendants();
  Channel daemon(STDIN_FILENO, STDOUT_FILENO);
  std::optional<Standby> standby;
  for (auto request = daemon.receive(); request;) {
    const auto revival = answer(*std::exchange(request, std::nullopt), daemon, elsewhere, standby);
    if (!revival) return;
    return_free_memory();
    request = await_request(daemon, *revival);
  }
}

}  // namespace afk
