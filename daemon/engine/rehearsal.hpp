#pragma once

#include "engine/turn.hpp"

// With --eager, the integration is a dependant like any other: it is gated on the last tasks' commits while they are.
// That settles nothing. The real integration finds the run only if it comes to the very same tree (`earlier_run`).

namespace afk {

/// Returns the tasks to merge, in order. None unless now is the time, which it is at most once.
Strings begin_rehearsal(Turn& turn);

/// Ungated work may hang it, so the real integration must never wait for one that cannot count.
void call_off_a_stale_rehearsal(Turn& turn);

/// If one is under way, leaves the integration as if it had never started.
bool ends_a_rehearsal(Turn& turn);

}  // namespace afk
