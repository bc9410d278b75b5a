#pragma once

#include "common/places.hpp"
#include "model/state.hpp"
#include "worker/job.hpp"

namespace afk {

/// The agent's own session that an attempt should go on with: that of the same work, cut off through no fault of its
/// own.
std::optional<Resumption> resumption_for(const State& state, const Attempt& attempt, const Places& places);

}  // namespace afk
