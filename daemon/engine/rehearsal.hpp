#pragma once

#include "engine/turn.hpp"

// With --eager, the integration is a dependant like any other: it is gated on the last tasks' commits while they are.
// That gives no verdict. The real integration finds the run only if it comes to the very same tree (`earlier_run`).

namespace afk {

/// In the order of merging. Empty unless now is the time, which it is at most once.
Strings tasks_to_rehearse(const Turn& turn);

/// If one is under way, leaves the integration as if it had never started.
bool ends_a_rehearsal(Turn& turn);

}  // namespace afk
