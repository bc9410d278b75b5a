#pragma once

#include "worker/job.hpp"
#include "worker/leash.hpp"

namespace afk {

/// Has a posted job performed on its machine, and leaves in the attempt's folder what a worker here would have left.
///
/// A job that may have started is never started again: after a cut, or a courier that was killed, this fetches what the
/// worker there has saved.
JobResult perform_elsewhere(const Job& job, Leash& leash);

}  // namespace afk
