#pragma once

#include "model/event.hpp"
#include "model/state.hpp"

namespace afk {

/// What a task's work is held to. It refers to nothing, so it can go to another thread.
struct Standards {
  Standards(const State& state, const Attempt& attempt);

  std::string base;
  TaskSpec task;
  /// All that its gates run, with the set-up.
  Strings commands;
  std::optional<Errand> errand;
};

/// Blocks. Reads the work's diff, and makes the commits that its gate will also be run on.
///
/// Work whose earlier commits hold a credential that its last does not is replaced by one commit.
void inspect(const Repository& repository, const Standards& standards, const Strings& known_secrets, Work& work);
/// The values in the caller's environment that no commit may hold.
Strings secrets_in(const Variables& caller);

}  // namespace afk
