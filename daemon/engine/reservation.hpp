#pragma once

#include "engine/turn.hpp"

// A task that takes a slot while a blocker is gated keeps the dependant out of it for a whole run. Where the
// dependant's chain decides when the night ends, and the gate is quick, the slot is kept free instead.

namespace afk {

/// Until when each such slot is kept from the first task in the queue. Also for gates that are about to start, of which
/// there is room for `gates_to_come`.
std::vector<Time> reservations(const Turn& turn, int gates_to_come);

}  // namespace afk
