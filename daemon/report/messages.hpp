#pragma once

// What the owner reads on a phone: plain text, and short.

#include "model/state.hpp"

namespace afk {

/// The project's folder name, by which the owner tells sessions apart.
std::string short_name(const Charter& charter);
/// A question is at most ten lines, and names its id, since a send that timed out can arrive twice.
std::string question_message(const State& state, const Decision& decision);
std::string details_message(const Decision& decision);
/// Where the session stands, or how it ended.
std::string summary_message(const State& state, Time now);
std::string message_for(const State& state, const Notify& notify);
/// "A, B, PROCEED, DEFER or STOP".
std::string possible_answers(const Decision& decision);

}  // namespace afk
