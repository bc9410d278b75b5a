#pragma once

// On some disks it takes a minute to remove a night's worktrees. A shutdown does not wait for that: the next daemon
// finds what is left, and goes on.

#include "common/file.hpp"

namespace afk {

/// Like remove_tree, but it may leave the rest once wind_up_removals has been called.
void remove_in_bulk(const Path& folder);
/// From any thread. Gives removals a few more seconds.
void wind_up_removals();

}  // namespace afk
