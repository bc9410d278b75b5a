#pragma once

// Git LFS keeps content outside the object store, so it takes the same journey separately: from the user's store to
// the vault's, where worktrees borrow it, and from an attempt back.

#include "git/git.hpp"
#include "model/repository.hpp"

namespace afk {

/// Puts the content that a checkout of the commit needs into the vault, and downloads what the user does not have.
void stock_lfs(const Git& checkout, const std::string& commit, const Repository& repository);
/// Takes in the files in the folder whose content matches their name.
void admit_lfs(const Path& folder, const Repository& repository);
/// Gives the user's store, and those of submodules that use LFS, what agents have added.
void export_lfs(const Repository& repository, const Variables& caller);

}  // namespace afk
