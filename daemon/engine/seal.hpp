#pragma once

// What ends an objective: its seal, the continuation that a GO opens, and the question whether to ship.

#include "engine/turn.hpp"

namespace afk {

/// A GO needs every validating question answered. True while the task waits for one, or has ended for want of one.
bool waits_for_validation(Turn& turn, std::size_t index);
/// For the tasks in Turn::sealed.
void open_continuations(Turn& turn);
/// The task that follows one with a GO, if one is recorded and the sequence may go on.
std::optional<Task> continuation_of(const Settings& settings, const std::vector<Task>& tasks, const Task& sealed,
                                    const Plan& plan);
/// For a session with nothing else left. Asks for the GO, once; true until that has been answered and acted on.
bool waits_to_ship(Turn& turn);
void start_shipping(Turn& turn);
void on(Turn& turn, const Shipped& event);

}  // namespace afk
