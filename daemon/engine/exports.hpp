#pragma once

// Keeps the branches in the user's repository in step with the tasks' work, a batch at a time.

#include "engine/turn.hpp"

namespace afk {

void want_branch(Turn& turn, std::size_t index, const std::string& commit);
/// Returns the name of the branch beside the task's own that will hold the commit.
std::string want_aside(Turn& turn, std::size_t index, const std::string& commit);

void export_branches(Turn& turn);
void on_branches_exported(Turn& turn, const BranchesExported& event);
/// Whether a batch is waiting for Board::next_export.
bool export_is_due(const State& state, const Board& board);

}  // namespace afk
