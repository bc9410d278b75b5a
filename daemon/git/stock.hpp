#pragma once

#include "git/git.hpp"
#include "model/repository.hpp"

namespace afk {

/// Copies into the vault all that a checkout of the base needs, and fills in Repository::submodules.
///
/// The vault borrows nothing, so whatever the user does to their repository afterwards cannot hurt a session.
void stock_vault(Repository& repository, const Variables& caller, Strings& notices);

/// Copies the checkout's untracked files that match the globs into `to`. Returns patterns that make git ignore them.
std::string copy_seed(const Git& checkout, const Strings& globs, const Path& to, Strings& notices);

}  // namespace afk
