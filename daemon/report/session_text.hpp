#pragma once

#include "model/state.hpp"

namespace afk {

/// One line for each task.
std::string status_text(const State& state, Time now);
/// What was delivered, what needs a person and why, and last the command to type next.
std::string report_text(const State& state, Time now);
/// What `run` prints first.
std::string opening_text(const State& state);

}  // namespace afk
