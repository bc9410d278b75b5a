#pragma once

#include <vector>

#include "worker/job.hpp"
#include "worker/slot.hpp"

namespace afk {

/// Gives a sandboxed attempt a new home, and its agent a new settings folder. Returns all that its sandbox shows.
std::vector<Mount> furnish(const Job& job, const SandboxPlan& plan);

/// Keeps the user's login and the attempt's copy of it on whichever tokens are newer. Returns the secrets in them.
Strings share_login(const Job& job);

}  // namespace afk
