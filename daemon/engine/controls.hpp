#pragma once

// What the owner can do to the tasks of a session that is running.

#include "engine/turn.hpp"

namespace afk {

void on(Turn& turn, const RetryRequested& event);
void on(Turn& turn, const SkipRequested& event);
void on(Turn& turn, const TaskAdded& event);
void on(Turn& turn, const JobsSet& event);

}  // namespace afk
