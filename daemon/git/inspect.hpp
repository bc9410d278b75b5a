#pragma once

#include "git/git.hpp"
#include "model/repository.hpp"

namespace afk {

/// Fills in the root, the git directory and the base. `branch` is BASE_BRANCH. Refuses what afkd cannot work on.
Repository locate_base(const Git& checkout, const std::string& branch);
/// Fills in what a worktree needs to behave like the checkout. Refuses what afkd cannot reproduce.
void learn_habits(const Git& checkout, const Variables& caller, Repository& repository);

/// The lines of the commit's .gitattributes files that name a filter.
std::string attribute_rules(const Git& checkout, const std::string& commit);
bool has_uncommitted_changes(const Git& checkout);
/// "afk/", unless the user has a branch of that very name.
std::string branch_root(const Git& checkout);

}  // namespace afk
