#pragma once

#include <vector>

#include "worker/job.hpp"
#include "worker/slot.hpp"

namespace afk {

/// Gives a sandboxed attempt a new home, and its agent a new settings folder. Returns all that its sandbox shows.
std::vector<Mount> furnish(const Job& job, const SandboxPlan& plan);

/// Where the session that the job goes on with saw the worktree. Empty when there is none on this machine.
Path earlier_workplace(const Job& job);

}  // namespace afk
