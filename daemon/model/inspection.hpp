#pragma once

#include <string>

#include "common/describe.hpp"
#include "common/text.hpp"

namespace afk {

/// A commit that afkd made from a task's work, to put one question to the gate. Empty when the diff raises none.
struct Variant {
  std::string commit;
  std::string tree;
  /// The files that the question is about.
  Strings files;

  explicit operator bool() const { return !commit.empty(); }
};
AFK_FIELDS(Variant, commit, tree, files)

/// What a task's diff calls for.
struct Inspection {
  /// The diff has not been read yet. Until it has, slices may start from the work, but its own task runs no stage.
  bool is_owed = false;
  Strings out_of_scope;
  /// What may not be delivered, in words that do not repeat it: credentials, logs, dependencies, conflict markers.
  Strings forbidden;
  /// When it holds a credential, the same work without it. This is what its branch shows.
  std::string redacted;
  /// When it resolves a conflict, the same tree as a merge of the two sides.
  std::string merge;

  /// The new code with the base's version of all that decides the verdict.
  Variant base_checks;
  /// Of those files, the gate's own scripts and settings, for which no reviewer can vouch.
  Strings scripts;
  /// The new code with the base's version of just those. Made only when there are other files too.
  Variant base_scripts;
  /// The same with the checks as the session found them, when tasks under this one have changed those.
  Variant first_checks;
  /// Tells one state of those files from another.
  std::string checks_digest;
  /// The task's own Verify: names something that only the new versions have.
  bool own_verify_is_new = false;
  /// afkd's own settings, which decide later nights' verdicts and cannot be tried.
  Strings settings;

  Variant spoiled;
  /// The old code with the new tests.
  Variant new_tests;
  Strings added;
};
AFK_FIELDS(Inspection, is_owed, out_of_scope, forbidden, redacted, merge, base_checks, scripts, base_scripts,
           first_checks, checks_digest, own_verify_is_new, settings, spoiled, new_tests, added)

}  // namespace afk
