#pragma once

#include "engine/turn.hpp"
#include "model/outlook.hpp"

namespace afk {

Outlook outlook_of(const State& state, const Board& board);

}  // namespace afk
