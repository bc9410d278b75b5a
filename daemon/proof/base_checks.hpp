#pragma once

#include "common/text.hpp"
#include "model/diff.hpp"

namespace afk {

/// How to give new code the base's checks back.
struct BaseChecks {
  /// For the gate's scripts, the test command in a manifest, and runner settings.
  std::vector<Edit> scripts;
  /// For existing tests, and for what else in build files decides which of them run.
  std::vector<Edit> tests;
  /// Removes the new tests, which may lean on what is being taken back.
  std::vector<Edit> new_tests;
};

/// `commands` are all that a gate runs, its set-up included.
BaseChecks find_base_checks(const Diff& diff, const Strings& commands);
/// Whether the command names something, such as a test case, that the edits take away.
bool names_what_goes(const std::string& command, const Diff& diff, const BaseChecks& checks);

}  // namespace afk
