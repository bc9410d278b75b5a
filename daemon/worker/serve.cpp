#include "worker/serve.hpp"

#include <unistd.h>

#include <csignal>

#include "common/codec.hpp"
#include "common/system.hpp"
#include "proto/message.hpp"
#include "worker/lock.hpp"
#include "worker/performance.hpp"

namespace afk {
namespace {

/// Takes the attempt's lock. A worker that holds it has outlived its daemon: it is followed to its end.
Fd claim(const Job& job, Leash& leash) {
  fs::create_directories(job.folder);
  return await_lock(Path(job.folder) / "lock", leash, [](const Fd& holder) {
    if (holder) signal_process(holder.get(), SIGTERM);
  });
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
    const auto job = decode<Job>(member(params, "job"));
    if (text_at(*request, "method") == "run") return run_once(job, daemon, elsewhere);
    Leash leash(daemon, job);
    prepare_slot(job, leash, lent_lock);
    return Json::object();
  });
  const auto& id = member(*request, "id");
  daemon.send(result ? make_result(id, *result) : make_error(id, 1, result.error().what()));
}

}  // namespace afk
