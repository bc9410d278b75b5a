#pragma once

#include "common/json.hpp"
#include "model/state.hpp"

namespace afk {

/// A task's slice budget, the findings that were given up on, and its documents. Empty for a task that has none.
std::string planning_text(const State& state, const Task& task);
/// Null for such a task.
Json planning_json(const Task& task);

/// Where a sequence of objectives stands, and what is sealed but unshipped. Empty unless the pipeline seals.
std::string sequence_text(const State& state);

}  // namespace afk
