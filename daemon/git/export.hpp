#pragma once

#include <vector>

#include "git/git.hpp"
#include "model/effect.hpp"
#include "model/repository.hpp"

namespace afk {

/// Creates or moves branches in the user's repository, and changes nothing else there. Safe to repeat.
///
/// A branch that someone else made, moved or checked out is left alone, and the commit gets a new name.
///
/// `written` gives, by commit, the branch that it was written to, and gains these. What such a branch still holds is
/// not sent again.
std::vector<BranchUpdate> export_branches(const Repository& repository, const Variables& caller,
                                          std::vector<BranchUpdate> updates, Variables& written);

/// Branch names, and the commits that they point to.
Variables branches_under(const Git& checkout, const std::string& prefix);

}  // namespace afk
