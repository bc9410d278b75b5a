#pragma once

#include "engine/turn.hpp"

namespace afk {

/// Starts queued stages until the slots and the gate are busy.
void dispatch(Turn& turn);

}  // namespace afk
