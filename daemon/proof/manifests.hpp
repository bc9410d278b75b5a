#pragma once

// A build file both builds the code and runs its tests. To judge new code by the base's checks, only the second part of
// an edit is taken back.

#include "proof/gate_scripts.hpp"

namespace afk {

struct Reverted {
  std::string text;
  /// What was taken back includes the test command itself, or its runner's settings.
  bool touches_the_command = false;
};

/// The new version, with what decides the verdict as the base had it.
Reverted revert_checks(const FileChange& change, const Diff& diff, const GateScripts& gate);
/// The base's version of a gate's script, but still compiling the source files that the new one added.
std::string revert_script(const FileChange& change, const Diff& diff);
/// The new version of a Rust file with the base's test module. Nothing when the base had none.
std::optional<std::string> revert_inline_tests(const FileChange& change, const Diff& diff);

}  // namespace afk
