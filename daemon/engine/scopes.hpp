#pragma once

#include "engine/turn.hpp"

// A task holds its scope from its first agent until it ends, except while it waits for its owner or a blocker.

namespace afk {

/// For a task that has left the queue for an agent. If true, it is put back when its turn may have come.
bool waits_for_scope(Turn& turn, std::size_t index);

void release_scopes(Turn& turn);

/// Puts the first of each line in the queue for an agent, once the task that it was behind is out of the way.
void move_up_scope_lines(Turn& turn);

}  // namespace afk
