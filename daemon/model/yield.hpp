#pragma once

#include "model/state.hpp"

namespace afk {

/// The tasks that this session's agents worked on until they were delivered or had failed, by id, with their attempts.
/// A slice is no task here: the most that one of them took counts towards its parent's.
std::map<std::string, int> concluded_tasks(const State& state);

Yield yield_of(const State& state);

}  // namespace afk
