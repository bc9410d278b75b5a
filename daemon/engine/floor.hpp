#pragma once

// The progress floor: what the record says was done must still exist, or is done again, and said so.

#include "engine/turn.hpp"

namespace afk {

/// Reopens the stages whose evidence names a run or a document that the record no longer has.
void check_the_record(Turn& turn);
void on(Turn& turn, const CommitsLost& event);
/// For an idle task whose commits are lost. It keeps its plan, its answers and its costs.
void start_over(Turn& turn, std::size_t index);

}  // namespace afk
