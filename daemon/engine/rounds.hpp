#pragma once

// A pipeline that repeats: each round is a fresh agent, and only a round that has passed is kept.

#include "engine/turn.hpp"

namespace afk {

/// For a task whose every stage has passed. False when that was its last round, or it has no rounds.
bool starts_another_round(Turn& turn, std::size_t index);
/// The round has used up its attempts. Its work is put aside.
void lose_the_round(Turn& turn, std::size_t index, const std::string& why);
/// The claim that nothing is left is about the whole, which no earlier round's review has judged.
void ask_for_a_last_verdict(const Charter& charter, Task& task);
/// False for the review of one round among others.
bool judges_the_whole(const Pipeline& pipeline, const Task& task);
/// The commit from which a reviewer is shown the change.
std::string review_base(const Task& task);

}  // namespace afk
