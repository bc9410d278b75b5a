#pragma once

// A proven task's way to a pull request: the push, the wait for CI, and the last word on its issue. None takes a slot.

#include "engine/turn.hpp"

namespace afk {

constexpr std::string_view about_ci = "CI ";

/// For a task whose every stage has passed. False while it is being pushed or waits for CI.
bool is_done_publishing(Turn& turn, std::size_t index);
void on(Turn& turn, const Published& event);
void on(Turn& turn, const CiRead& event);
/// Empty unless CI started on the task's commit and has not passed.
std::string ci_doubt(const Charter& charter, const Task& task);

/// The task has ended, which its issue or its pull request must come to show.
void owe_the_forge(Turn& turn, std::size_t index);
bool owes_the_forge(const Turn& turn);
void tell_the_forge(Turn& turn);

}  // namespace afk
