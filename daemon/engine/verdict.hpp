#pragma once

// The session's verdict on its branches together. It is kept current, so that a session which is cut off has one.

#include "engine/turn.hpp"

namespace afk {

void record_verdict(Turn& turn);
/// At the session's end: names what was delivered too late for the verdict, or why there is none.
void close_integration(Turn& turn);
/// The delivered tasks that are neither in the good combination nor left out, blockers first.
Strings undecided(const State& state, const Graph& graph);

}  // namespace afk
