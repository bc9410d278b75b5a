#pragma once

#include "model/state.hpp"

namespace afk {

/// The end of a report. Its last line is a command, ready to paste.
std::string next_step(const State& state);

}  // namespace afk
