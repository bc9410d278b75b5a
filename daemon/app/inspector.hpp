#pragma once

#include "model/event.hpp"
#include "model/state.hpp"

namespace afk {

/// What a task's work is held to. It refers to nothing, so it can go to another thread.
struct Standards {
  Standards(const State& state, std::size_t index);

  std::string base;
  TaskSpec task;
  /// What every task's gates run, with the set-up.
  Strings commands;
  bool is_base_red = false;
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
void inspect(const Repository& repository, const Standards& standards, const Strings& known_secrets, Harvest& harvest);
/// Blocks. Inspection::first_checks for a combination.
Variant with_first_checks(const Repository& repository, const Standards& standards, const std::string& commit);
/// The values in the caller's environment that no commit may hold.
Strings secrets_in(const Variables& caller);

}  // namespace afk
