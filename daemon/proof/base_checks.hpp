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

struct GateCommands {
  /// All that it runs for every task, its set-up included.
  Strings commands;
  std::string own_verify;
  /// Then restoring what may be the product's own code would only bring the fault back.
  bool is_red_on_the_base = false;
};

BaseChecks find_base_checks(const Diff& diff, const GateCommands& gate);
/// Whether the command names something, such as a test case, that the edits take away.
bool names_what_goes(const std::string& command, const Diff& diff, const BaseChecks& checks);

}  // namespace afk
