#pragma once

// What stands between a task's work and its delivery, apart from its stages.

#include "engine/turn.hpp"

namespace afk {

/// Sends work back that holds what may not be delivered, and defers work that left its scope. False when it did either.
bool keeps_its_bounds(Turn& turn, std::size_t index);
/// These two are for a task whose every stage has passed.
void weigh_doubts(Turn& turn, std::size_t index);
void deliver(Turn& turn, std::size_t index);
/// What a delivered task takes along to a session that only publishes or restacks it.
Carried carried_from(const Progress& old);

}  // namespace afk
