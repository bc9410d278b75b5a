#pragma once

#include <string>
#include <vector>

#include "common/describe.hpp"
#include "common/text.hpp"

namespace afk {

struct Submodule {
  /// From the top of the outermost repository.
  std::string path;
  std::string commit;
};
AFK_FIELDS(Submodule, path, commit)

/// What a session learned about the user's repository when it started.
struct Repository {
  std::string root;
  /// Shared by all its linked worktrees.
  std::string git_dir;
  std::string vault;
  std::string base;
  /// Empty on a detached HEAD.
  std::string base_branch;
  /// Git settings that a worktree needs to behave like the user's checkout: identity, line ends, filters.
  Variables config;
  /// The user's ignore patterns and attributes from outside the tree.
  std::string excludes;
  std::string attributes;
  /// Where Git LFS keeps its objects; empty without it.
  std::string lfs_store;
  /// Those that the user has initialised, outer ones first.
  std::vector<Submodule> submodules;
};
AFK_FIELDS(Repository, root, git_dir, vault, base, base_branch, config, excludes, attributes, lfs_store, submodules)

}  // namespace afk
