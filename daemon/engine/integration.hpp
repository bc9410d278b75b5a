#pragma once

// The integration is one more task. It grows a combination that has passed: it merges all that it can onto it and gates
// that, bisects when the gate fails, and sends an agent to what then still does not fit.

#include "engine/turn.hpp"

namespace afk {

/// Makes its next move when every task has ended, and earlier when the deadline would otherwise leave no verdict at
/// all.
void consider_integration(Turn& turn);
void take_combination(Turn& turn, const Combination& combination);
/// The combination that it was trying has been gated.
void take_probe(Turn& turn, bool passed, const std::string& reason);
void take_good(Turn& turn, Probe good);
void leave_out(Turn& turn, const std::string& id, std::string reason);
/// Leaves out all that is not yet in.
void abandon_integration(Turn& turn, const std::string& reason);

/// Whether something was delivered that is neither in the good combination nor left out.
bool integration_is_owed(const State& state, const Board& board);
/// From when it no longer waits for the other tasks.
Time last_call(const State& state);

}  // namespace afk
