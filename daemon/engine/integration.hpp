#pragma once

// The integration is one more task: its base is the merge of all that was delivered, and its one stage is a gate.

#include "engine/turn.hpp"

namespace afk {

/// Starts it when every task has ended, and earlier when the deadline would otherwise leave no verdict at all.
void consider_integration(Turn& turn);
void take_combination(Turn& turn, const Combination& combination);
/// Makes the integration task's final state the session's verdict.
void record_verdict(Turn& turn);
/// At the session's end: names what was delivered too late for the verdict, or why there is none.
void close_integration(Turn& turn);

/// Whether something was delivered that no verdict covers, or one is being reached.
bool integration_is_owed(const State& state, const Board& board);
/// From when it no longer waits for the other tasks.
Time last_call(const State& state);

}  // namespace afk
