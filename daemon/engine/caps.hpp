#pragma once

// Caps on money, tokens and the weekly allowance. An agent's share is set aside before it starts, so that agents at
// work side by side can never together pass a cap by more than the response that each is waiting for.

#include "engine/turn.hpp"

namespace afk {

/// Which cap is reached, in words.
std::optional<std::string> reached_cap(const State& state);
/// Nothing while all that is left is set aside for other agents.
std::optional<Share> next_share(const Turn& turn, const Task& task);
/// Adds an attempt's use to the task's and the session's.
void charge(Turn& turn, Attempt& attempt);

}  // namespace afk
