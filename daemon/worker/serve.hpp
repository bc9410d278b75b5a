#pragma once

#include "worker/job.hpp"
#include "worker/leash.hpp"

namespace afk {

using Performing = JobResult(const Job& job, Leash& leash);

/// Answers `run` requests on the standard streams, one after another, or one `prepare`. A job that is posted to another
/// machine goes to `elsewhere`.
void serve_jobs(Performing& elsewhere);

}  // namespace afk
