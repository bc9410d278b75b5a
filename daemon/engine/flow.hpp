#pragma once

// How a task moves: from its blockers to a base, through its stages, to a final state.

#include "engine/turn.hpp"

namespace afk {

/// Moves an idle task as far as it can go without an answer from outside.
void advance(Turn& turn, std::size_t index);
void on_combined(Turn& turn, const Combined& event);

bool has_attempts_left(const Turn& turn, const Task& task);
/// The work is wrong. The finding's owner tries again, if there is one and it still may.
void send_back(Turn& turn, std::size_t index, const Stage& from, Finding finding);
/// Ends a task in a final state, and lets its dependants start or blocks them.
void settle(Turn& turn, std::size_t index, TaskState state, std::string reason);
/// Takes a task that was not delivered up again, with the dependants that it alone blocked.
void reopen(Turn& turn, std::size_t index, std::string reason);
/// Tries again later at no charge, and gives up when it keeps happening.
void on_infrastructure_fault(Turn& turn, std::size_t index, const std::string& cause);

}  // namespace afk
