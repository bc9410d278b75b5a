#pragma once

// Backtracking by fingerprint: each distinct finding has a budget of its own, which only its return uses up.

#include "engine/turn.hpp"

namespace afk {

/// Without numbers and punctuation, so that a finding is known again when its line has moved.
std::string fingerprint_of_text(std::string_view text);
/// Hands the finding to its owner, with what has been tried. False when its fingerprint is exhausted.
bool gets_a_correction(Turn& turn, std::size_t index, Finding finding, std::string fingerprint = "");
/// The same for each remark. Returns the titles of those that are exhausted, or that no stage can mend.
Strings route_remarks(Turn& turn, std::size_t index, const Stage& from, const std::vector<Remark>& remarks);
/// For a stage that gave no result and blames no other.
bool may_try_again(Turn& turn, std::size_t index, const Stage& stage, const std::string& why);
/// For what an agent that makes a change has filed about the stages before it.
void pass_remarks_on(Turn& turn, const Attempt& attempt);
std::string exhausted(const Pipeline& pipeline, const std::string& title);

}  // namespace afk
