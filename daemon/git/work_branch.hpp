#pragma once

// The branch in the user's own checkout on which an agent that drives a session works.

#include "git/git.hpp"
#include "model/branch_facts.hpp"
#include "model/session.hpp"

namespace afk {

/// Fills in the charter's base and branch. If `makes_branch`, and not on an afk-* branch, tags HEAD and switches to
/// one.
void isolate(const Git& checkout, bool makes_branch, Charter& charter);
/// Throws when the session has no repository.
BranchFacts read_branch_facts(const Charter& charter, const Variables& caller);
/// Without starting git. Empty on a detached HEAD.
std::string checked_out_branch(const Path& root);

}  // namespace afk
