#pragma once

#include "worker/cell.hpp"
#include "worker/job.hpp"

namespace afk {

/// Runs the job's agent to its end, and leaves nothing of it running. It goes on in its earlier session where the job
/// names one and it can, and otherwise starts a new one.
Observation run_agent(const Job& job, Cell& cell, Leash& leash, Log& log);

}  // namespace afk
