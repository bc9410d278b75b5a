#pragma once

#include "common/json.hpp"
#include "model/state.hpp"

namespace afk {

/// For a state that has not yet been stepped.
std::string plan_text(const State& state);
Json plan_json(const State& state);
/// What a session runs with: its base, gate, pipeline and agent.
std::string terms_text(const Charter& charter);

}  // namespace afk
