#pragma once

// Questions for the owner: asking, answering, expiry, and the tasks that wait for them.

#include "engine/turn.hpp"

namespace afk {

void on(Turn& turn, const Asked& event);
void on(Turn& turn, const Answered& event);
void on(Turn& turn, const AnswersShown& event);
void on(Turn& turn, const Notified& event);

/// For a task that no longer waits for them.
void withdraw_questions(Turn& turn, std::size_t index);

/// Ends questions whose time is up, and dismisses agents that stay on after asking.
void mind_questions(Turn& turn);
/// For a parked task whose agent has gone. False once all its questions are decided.
bool waits_for_its_owner(Turn& turn, std::size_t index);

}  // namespace afk
