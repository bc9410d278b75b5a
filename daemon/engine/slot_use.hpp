#pragma once

#include "engine/turn.hpp"

namespace afk {

/// Books the time since the last event to the slots that were busy, and to what the others waited for.
void account_for_slots(Turn& turn);

}  // namespace afk
