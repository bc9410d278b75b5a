#pragma once

#include <vector>

#include "model/attempt.hpp"
#include "model/forge.hpp"

namespace afk {

/// Another pull request whose commits a task holds.
struct Footing {
  Number number = 0;
  std::string commit;

  bool operator==(const Footing&) const = default;
};
AFK_FIELDS(Footing, number, commit)

/// What CI has said of Publication::offered.
struct CiRecord {
  Time since;
  CiState state = CiState::absent;
  Strings names;
  Strings unpassed;
  /// It is not asked again about this commit.
  bool is_final = false;
};
AFK_FIELDS(CiRecord, since, state, names, unpassed, is_final)

/// A task on the forge. It passes from session to session with the task's work.
struct Publication {
  std::string branch;
  /// Where that branch was last known to point: the lease of the next push.
  std::string pushed;
  /// A person has committed to it, so it may only grow.
  bool has_others_commits = false;

  Number number = 0;
  std::string url;
  /// The commit that the pull request shows, and the task's base under that.
  std::string offered;
  std::string stands_on;
  /// The branch that it asks to be merged into, and the one at the bottom of its stack.
  std::string target;
  std::string base_branch;
  std::vector<Footing> footings;
  CiRecord ci;
  bool has_had_its_repair = false;
  /// The review comments that an agent has been given, and those whose answer the pull request shows.
  Strings comments_given;
  Strings comments_answered;
  /// How its stack stood when it was last synced, so that what failed is not paid for again until that changes.
  std::string tried;
  /// In earlier sessions.
  double earlier_cost_usd = 0;

  /// Why its present work is not on the forge.
  std::string problem;
  /// Its issue was closed or taken over, so afkd leaves that alone.
  bool is_withdrawn = false;
  int failures = 0;
  /// It is being pushed, or waits for CI.
  bool is_under_way = false;
  /// The forge has not yet been told how the task ended.
  bool is_owed = false;
};
AFK_FIELDS(Publication, branch, pushed, has_others_commits, number, url, offered, stands_on, target, base_branch, tried,
           footings, ci, has_had_its_repair, comments_given, comments_answered, earlier_cost_usd, problem, is_withdrawn,
           failures, is_under_way, is_owed)

/// The issue that a task was read from, as it was then.
struct IssueOrigin {
  Number number = 0;
  Strings assignees;
  bool had_the_label = false;
};
AFK_FIELDS(IssueOrigin, number, assignees, had_the_label)

inline std::string taken_over_by(const std::string& person) {
  return cat("its issue was assigned to ", person, " meanwhile");
}

/// Why a call to the forge came to nothing.
struct ForgeTrouble {
  enum class Kind : std::uint8_t { refused, away, withdrawn };
  Kind kind = Kind::refused;
  std::string text;
  /// How long the forge asked to be left alone.
  Duration wait{};
};

}  // namespace afk
