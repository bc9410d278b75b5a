#pragma once

#include <set>

#include "common/text.hpp"
#include "model/diff.hpp"

namespace afk {

/// What a gate's commands lead to, in the base.
struct GateScripts {
  /// The scripts that they run, directly or through each other, and files that would be imported in a tool's place.
  std::set<std::string> paths;
  /// Files that they run which may as well be the product's own code.
  std::set<std::string> doubtful;
  /// Every word of the commands and of those scripts: the names of make targets and package scripts are among them.
  std::set<std::string> words;
};

GateScripts find_gate_scripts(const Strings& commands, const Diff& diff);
/// Runs of letters, digits and the signs that paths and options are made of.
Strings words_in_code(std::string_view text);

}  // namespace afk
