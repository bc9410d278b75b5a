#pragma once

#include "git/git.hpp"

namespace afk {

struct Merge {
  /// With git's markers in the files that conflict.
  std::string tree;
  Strings conflicts;
};

/// With no worktree.
Merge merge_commits(const Git& vault, const std::string& ours, const std::string& theirs);

}  // namespace afk
