#pragma once

// Finding a task's base, and the agents that are sent to make branches fit.

#include "engine/turn.hpp"

namespace afk {

/// Gives a task whose blockers are delivered a commit that holds them all, now or through a Combine.
void find_base(Turn& turn, std::size_t index);
void take_blockers_combination(Turn& turn, std::size_t index, const Combination& combination);

/// `held` are the tasks on the side that the conflicting one is to be merged into.
void start_resolving(Turn& turn, std::size_t index, const Conflict& conflict, Strings held);
void start_errand(Turn& turn, std::size_t index, Errand errand, const std::string& commit, std::string detail);
/// `reason` says what passed, or why it was not accepted.
void finish_errand(Turn& turn, std::size_t index, bool accepted, const std::string& reason);

}  // namespace afk
