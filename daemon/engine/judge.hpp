#pragma once

#include "engine/turn.hpp"

namespace afk {

/// Records an attempt, and turns what was seen into evidence, a finding or a final state.
void on_attempt_ended(Turn& turn, const AttemptEnded& event);

}  // namespace afk
