#pragma once

// Phrases that several views share.

#include "common/json.hpp"
#include "model/state.hpp"

namespace afk {

/// "4 proven, 1 failed".
std::string tally(const State& state);
/// "main at 3f2a1b9c0".
std::string describe_base(const Repository& repository);
/// "green for 3 tasks (01, 02, 03)", with who was left out, or why there is no verdict.
std::string describe_integration(const State& state);
/// The session's status and time, its tally and cost, and what keeps it from writing branches.
std::string headline(const State& state, Time now);
std::string ends_at(const State& state);
/// The latest of the journal, and the questions that are open. Empty when there are none.
std::string describe_decisions(const State& state);
inline Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }
std::string dollars(double amount);
/// Each line of `text` after `margin` spaces.
std::string indent(std::string_view text, std::size_t margin);
std::string padded(std::string text, std::size_t width);
std::size_t id_width(const State& state);

}  // namespace afk
