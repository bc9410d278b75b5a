#pragma once

// Putting branches together: a task's blockers, or everything that was delivered.

#include <cstdint>
#include <optional>
#include <vector>

#include "model/attempt.hpp"
#include "model/work.hpp"

namespace afk {

struct Exclusion {
  std::string id;
  std::string reason;
};
AFK_FIELDS(Exclusion, id, reason)

enum class ErrandKind : std::uint8_t { resolve, repair };
AFK_VALUES(ErrandKind, resolve, repair)

/// One try by an agent at making branches fit. While it lasts, it is its task's pipeline and its task's work.
struct Errand {
  ErrandKind kind = ErrandKind::resolve;
  /// The task that does not fit, and those that it clashes with.
  std::string subject;
  Strings others;
  /// What is wrong, to follow the subject's id: "conflicts with a, in x.txt".
  std::string trouble;
  /// The tasks that its result will hold.
  Strings ids;
  /// For a conflict: the files, and the two commits.
  Strings files;
  Strings sides;
  /// The Verify: lines of the subject and the others, whose work must still do what it did.
  Strings verifies;

  [[nodiscard]] Strings involved() const {
    auto all = others;
    all.push_back(subject);
    return all;
  }
};
AFK_FIELDS(Errand, kind, subject, others, trouble, ids, files, sides, verifies)

/// A combination of tasks, and what its gate said.
struct Probe {
  std::string commit;
  Strings ids;
  std::string reason;
  Strings doubts;
  EffectId gate = 0;
  std::string tree;
};
AFK_FIELDS(Probe, commit, ids, reason, doubts, gate, tree)

enum class Quarry : std::uint8_t {
  /// The first task whose merge turns the gate red.
  culprit,
  /// Whether the base passes this gate at all.
  base,
  /// The earlier task without which the culprit would pass.
  partner,
};
AFK_VALUES(Quarry, culprit, base, partner)

/// A bisection: the first `low` of `order` pass, and the first `high` fail.
struct Search {
  Quarry quarry = Quarry::culprit;
  Strings order;
  int low = 0;
  int high = 0;
  std::string culprit;
  /// The smallest combination on top of the good one that is known to fail.
  Probe red;

  [[nodiscard]] int middle() const { return (low + high) / 2; }
};
AFK_FIELDS(Search, quarry, order, low, high, culprit, red)

struct Assembly {
  std::optional<Errand> errand;

  /// The rest is the integration's. The largest combination that has passed; no commit until one has.
  Probe good;
  Probe trying;
  std::optional<Probe> first_red;
  std::vector<Exclusion> left_out;
  std::optional<Search> search;
  int repairs = 0;
  /// While it is gated ahead of the last tasks: their commits.
  std::vector<Part> rehearsing;
  bool has_rehearsed = false;
};
AFK_FIELDS(Assembly, errand, good, trying, first_red, left_out, search, repairs, rehearsing, has_rehearsed)

}  // namespace afk
