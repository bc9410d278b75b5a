#pragma once

#include "model/event.hpp"
#include "model/state.hpp"

namespace afk {

/// What a task's work is held to. It refers to nothing, so it can go to another thread.
struct Standards {
  /// `setters` is Engine::standard_setters.
  Standards(const State& state, const std::set<std::size_t>& setters, std::size_t index);

  std::string base;
  TaskSpec task;
  /// What every task's gates run, with the set-up.
  Strings commands;
  bool is_base_red = false;
  /// Its commit messages will be read by a forge.
  bool goes_to_a_forge = false;
  /// What a person has committed to its branch, which nothing may rewrite.
  std::string kept;
  /// Earlier work on the same base, in which nothing forbidden was found. What it holds is not read again.
  std::string cleared;
  /// It may stand on a pull request that is older than the session's base.
  bool may_predate_the_base = false;
  /// Checks that delivered tasks have been allowed to change.
  std::set<std::string> replaced_checks;
  std::optional<Errand> errand;
  struct Contribution {
    std::string id;
    std::string base;
    std::string commit;
  };
  /// The work that an errand may not throw away.
  std::vector<Contribution> to_keep;
};

/// Blocks. Reads the work's diff, and makes the commits that its gate will also be run on.
///
/// Work whose earlier commits hold a credential that its last does not is replaced by one commit, and such
/// commits beside it stay in the vault.
void inspect(const Repository& repository, const Standards& standards, const Variables& caller, Harvest& harvest);
/// Blocks. Inspection::first_checks for a combination.
Variant with_first_checks(const Repository& repository, const Standards& standards, const std::string& commit);
}  // namespace afk
