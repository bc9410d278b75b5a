#pragma once

#include <vector>

#include "worker/job.hpp"
#include "worker/slot.hpp"

namespace afk {

/// Gives a sandboxed attempt a new home, and its agent a new settings folder. Only before its sandbox starts.
void renew_quarters(const Job& job);
/// All that its sandbox shows.
std::vector<Mount> mounts_for(const Job& job);
/// Copies the user's login and profile to where its agent finds them. Only into quarters in which nothing has run.
void hand_over_login(const Job& job);

/// Where the session that the job goes on with saw the worktree. Empty when there is none on this machine.
Path earlier_workplace(const Job& job);

}  // namespace afk
