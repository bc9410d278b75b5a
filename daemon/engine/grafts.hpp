#pragma once

// Giving a task its base, and moving work that stands on one commit onto another.

#include "engine/turn.hpp"

namespace afk {

void set_base(Turn& turn, std::size_t index, const std::string& commit);
/// Gives a task that has its base the work that was saved for it. True while that is being moved onto the base.
bool takes_up_saved_work(Turn& turn, std::size_t index);
/// True while work that was put together uninspected has yet to be.
bool waits_for_inspection(Turn& turn, std::size_t index);
void on(Turn& turn, const Grafted& event);

}  // namespace afk
