#pragma once

// Starting an afk-worker on this machine, and the few words that pass to and from it.

#include <sys/types.h>

#include <utility>

#include "common/file.hpp"
#include "common/json.hpp"
#include "worker/job.hpp"

namespace afk {

/// Its process, and our end of its standard streams.
std::pair<pid_t, Fd> start_worker(int slot_lock = -1);
Json run_request(const Job& job);
/// For a worker that was started with the lock of the job's slot.
Json prepare_request(const Job& job);
/// An error is a broken attempt.
JobResult read_worker_reply(const Json& reply);
/// On the since_boot clock. Through a file, because a worker that an earlier daemon started has no stream to this one.
void write_deadline(const Path& attempt_folder, Duration deadline);

}  // namespace afk
