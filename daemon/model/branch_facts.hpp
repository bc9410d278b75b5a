#pragma once

#include "common/text.hpp"

namespace afk {

/// What git says of the branch that a driving agent works on.
struct BranchFacts {
  std::size_t commits = 0;
  /// The latest few, newest first.
  Strings log;
  bool has_uncommitted_changes = false;
};

}  // namespace afk
