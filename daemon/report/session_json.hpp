#pragma once

#include "common/json.hpp"
#include "model/state.hpp"

namespace afk {

/// What run, wait, status and report print with --json.
Json session_json(const State& state);

}  // namespace afk
