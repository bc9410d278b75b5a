#pragma once

#include "model/event.hpp"

namespace afk {

/// Merges the parts in the vault, with no worktree, and keeps the result on `ref`.
Combination combine(const Repository& repository, const Variables& caller, const std::vector<Part>& parts,
                    const std::string& ref);

}  // namespace afk
