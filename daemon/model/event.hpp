#pragma once

// What the world tells the engine. The answer to an effect carries that effect's id.

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "common/error.hpp"
#include "model/effect.hpp"
#include "model/session.hpp"

namespace afk {

/// The session was just made, or just read back from the store.
struct Opened {};
struct TimePassed {};
struct StopRequested {
  std::string reason;
};
/// The daemon is going down. The session stays active, for the next one.
struct Suspended {};

/// An agent's commits, once they are in the vault.
struct Harvest {
  Work work;
  /// What this attempt alone changed.
  ChangedFiles files;
  /// Stashes and side branches that work.commit does not hold.
  Strings asides;
};

struct AttemptEnded {
  EffectId id = 0;
  Observation seen;
  std::optional<Harvest> harvest;
};

struct Combination {
  std::string commit;
  std::string tree;
  Coverage coverage;
};

struct Combined {
  EffectId id = 0;
  Result<Combination> result;
};

struct BranchesExported {
  EffectId id = 0;
  /// A branch comes back under another name when its own was no longer afkd's to move.
  Result<std::vector<BranchUpdate>> result;
};

using Event = std::variant<Opened, TimePassed, StopRequested, Suspended, AttemptEnded, Combined, BranchesExported>;

}  // namespace afk
