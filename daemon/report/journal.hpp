#pragma once

// The files that a session exports.

#include "common/json.hpp"
#include "model/state.hpp"

namespace afk {

Json state_json(const State& state);
std::string decisions_heading(const Charter& charter);
/// The journal from that entry on.
std::string decisions_markdown(const State& state, std::size_t from);
std::string deferred_heading(const Charter& charter);
/// Empty for a question that is not left open.
std::string deferred_markdown(const State& state, const Decision& decision);
/// What `ask` and `check` print.
Json decision_json(const State& state, const Decision& decision);

}  // namespace afk
