#pragma once

#include "worker/job.hpp"
#include "worker/leash.hpp"

namespace afk {

using Performing = JobResult(const Job& job, Leash& leash);

/// Answers one `run` or `prepare` request on the standard streams. A job that is posted to another machine goes to
/// `elsewhere`.
void serve_one_job(Performing& elsewhere);

}  // namespace afk
