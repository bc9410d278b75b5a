#pragma once

#include "engine/turn.hpp"

namespace afk {

/// Turns a gate's run into evidence for the task. The run may be an earlier one, of the same tree and commands.
void rule_on_gate(Turn& turn, std::size_t index, const Stage& stage, const Attempt& run);
/// An earlier run that answers what this stage would ask. A task's own gate is always run anew.
const Attempt* earlier_run(const Turn& turn, const Task& task, const Stage& stage);
/// Lets earlier_run find it.
void remember_run(Board& board, const Attempt& run);

/// What fails within the gate on the base as well must be meant.
void excuse_usual_lapses(Turn& turn, Attempt& run);

}  // namespace afk
