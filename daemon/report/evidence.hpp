#pragma once

#include "common/json.hpp"
#include "model/state.hpp"

namespace afk {

/// A line for each verdict on the task's present tree, and for each remark of its reviewers.
std::string evidence_text(const State& state, const Task& task);
Json evidence_json(const State& state, const Task& task);
/// Where an attempt's output is.
std::string log_of(const State& state, const Attempt& attempt);

}  // namespace afk
