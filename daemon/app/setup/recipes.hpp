#pragma once

// From a repository's files to the commands that would set it up and test it.

#include <functional>
#include <set>
#include <vector>

#include "common/text.hpp"

namespace afk {

/// The files of one commit.
struct ProjectFiles {
  std::set<std::string> paths;
  std::function<std::string(const std::string&)> read;
};

struct Recipe {
  /// The files that it was worked out from.
  Strings sources;
  std::string setup;
  std::string gate;
  /// The folders that the gate builds in, which git should ignore.
  Strings outputs;
  /// It runs the very tests of the one before, so it cannot pass by leaving out those that failed.
  bool keeps_tests = false;
};

/// The likeliest first. Each covers every toolchain at the root, or with none there, every one in the folders under it.
std::vector<Recipe> propose_recipes(const ProjectFiles& files);

}  // namespace afk
