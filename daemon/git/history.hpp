#pragma once

// Making commits anew, in the vault.

#include <functional>
#include <set>

#include "git/vault.hpp"
#include "model/effect.hpp"
#include "model/repository.hpp"

namespace afk {

struct GraftedHead {
  std::string commit;
  /// The files that it leaves with conflict markers.
  Strings conflicts;
  /// `onto` descends from `from`.
  bool has_only_grown = false;
};

/// Where `onto` has only grown from `from`, it is a merge. Where it has not, as after a squash, the change is still
/// measured from `from`, so that what was squashed is not taken for part of it.
GraftedHead graft(const Repository& repository, const Variables& caller, const Graft& order);

/// Passes the messages of the commits above `floors` through `edit`. Returns the new id of each commit that has one.
Variables reword_commits(Vault& vault, const Repository& repository, const std::string& tip,
                         const std::set<std::string>& floors, const std::function<std::string(std::string_view)>& edit);

}  // namespace afk
