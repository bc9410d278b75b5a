#pragma once

// Taking an agent's work means looking at every file. What that shows can spare the slot's next agent a scrub.

#include <optional>

#include "worker/scrub.hpp"
#include "worker/worktree.hpp"

namespace afk {

/// `found` is an index that was found to describe the tree exactly, after which nothing can have written there.
void note_leftovers(const Slot& slot, const Manifest& found);
/// Removes the note, so it must be called before anything runs in the slot.
std::optional<Leftovers> take_note_of_leftovers(const Slot& slot);
/// Does what a scrub would have. False if one is needed after all.
bool clear_away(const Leftovers& leftovers, const Slot& slot, Bin& bin);

}  // namespace afk
