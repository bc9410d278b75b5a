#pragma once

// The build stage. Each slice is a task that starts from its parent's work as it then stands, and is merged back into
// it.

#include "engine/turn.hpp"

namespace afk {

/// Merges what is delivered and starts what may start. False when the task is free to go on with `next`.
///
/// References to tasks do not outlive a true.
bool is_building(Turn& turn, std::size_t index, const Stage* next);
void take_slice_in(Turn& turn, std::size_t index, const std::string& id, const Graftage& merged);
/// For a stage that may run only once. A later task for the same slice knows of it too.
void note_spent(Turn& turn, std::size_t index, const Stage& stage);

bool is_wanted_by_its_parent(const Turn& turn, std::size_t index);
/// A task has ended: its parent looks at it, and its own slices end with it.
void tell_the_family(Turn& turn, std::size_t index);
/// Lets the slices whose tasks were not delivered get new ones.
void release_lost_slices(Turn& turn, std::size_t index);
/// So that a later task for the same slice starts from this one's work.
void keep_for_its_parent(Turn& turn, std::size_t index);

}  // namespace afk
