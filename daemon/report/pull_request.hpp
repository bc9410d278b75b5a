#pragma once

// What afkd writes on a forge. Text from agents and issues stays text there.

#include "model/cargo.hpp"

namespace afk {

std::string pull_title(const Task& task);
/// For a task that has a pull request, or is about to. `footings` are those that it stands on.
std::string pull_body(const State& state, const Task& task, const std::vector<Footing>& footings);
std::string pull_body(const State& state, const Cargo& cargo);
/// `body` with afkd's part replaced, so that what a person has written around that stays.
std::string with_part_replaced(const std::string& body, const std::string& part);
/// Whether the task ended in a pull request that is ready to be reviewed, in doubt or not.
bool is_up_for_review(const Task& task);
/// afkd's one comment on the task's issue.
std::string closing_comment(const State& state, const Task& task);

}  // namespace afk
