#pragma once

#include "model/attempt.hpp"
#include "model/inspection.hpp"

namespace afk {

/// A task's commits so far.
struct Work {
  std::string commit;
  std::string tree;
  /// Both measured from the task's base.
  ChangedFiles files;
  Strings log;
  Inspection inspection;

  /// The commit for its branch.
  [[nodiscard]] const std::string& shown() const { return inspection.redacted.empty() ? commit : inspection.redacted; }
};
AFK_FIELDS(Work, commit, tree, files, log, inspection)

struct Part {
  /// Empty for a combination to build on.
  std::string id;
  std::string commit;

  bool operator==(const Part&) const = default;
};
AFK_FIELDS(Part, id, commit)

/// A commit that a task's dependants may start from before it is delivered.
struct Loan {
  std::string commit;
  bool is_gated = false;
};
AFK_FIELDS(Loan, commit, is_gated)

/// What an earlier session has established about a task's work, so that it is not paid for twice.
struct Carried {
  /// Its agents have only findings left to mend.
  bool is_made = false;
  std::string gated_tree;
  std::string reviewed_tree;
  /// They stand for as long as the review does.
  Strings doubts;
};
AFK_FIELDS(Carried, is_made, gated_tree, reviewed_tree, doubts)

/// For a pipeline that repeats.
struct Rounds {
  int green = 0;
  /// In a row.
  int stalls = 0;
  /// The work as the last green round left it, and the trees of all such rounds.
  std::optional<Work> kept;
  Strings trees;
  /// From the last round, for the next.
  std::string note;
  /// Its agent has said that nothing is left.
  bool is_last = false;
};
AFK_FIELDS(Rounds, green, stalls, kept, trees, note, is_last)

}  // namespace afk
