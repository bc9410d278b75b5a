#pragma once

// What stands between a task's work and its delivery, apart from its stages.

#include "engine/turn.hpp"

namespace afk {

/// Sends work back that holds what may not be delivered, and defers work that left its scope. False when it did either.
bool keeps_its_bounds(Turn& turn, std::size_t index);
/// For a task whose every stage has passed: weighs its doubts, and settles it.
void deliver(Turn& turn, std::size_t index);

}  // namespace afk
