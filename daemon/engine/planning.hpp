#pragma once

// The stages that write documents and slices.

#include "engine/turn.hpp"

namespace afk {

void on(Turn& turn, const SliceProposed& event);
/// Turns a planner's run into a document, findings for earlier stages, another round, or a stop.
void rule_on_plan(Turn& turn, const Stage& stage, Attempt& attempt);

}  // namespace afk
