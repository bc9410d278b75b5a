#pragma once

// What the world tells the engine. The answer to an effect carries that effect's id.

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "common/error.hpp"
#include "model/decision.hpp"
#include "model/effect.hpp"
#include "model/session.hpp"

namespace afk {

/// The session was just made, or just read back from the store.
struct Opened {};
struct TimePassed {};
struct StopRequested {
  std::string reason;
  /// Set when it is also the answer to every open question.
  std::optional<Via> answer_via;
};
/// The daemon is going down. The session stays active, for the next one.
struct Suspended {};

/// An agent's commits, once they are in the vault.
struct Harvest {
  Work work;
  /// What this attempt alone changed.
  ChangedFiles files;
  /// Stashes and side branches that work.commit does not hold.
  Strings asides;
  /// The agent reset its branch below the task's base, so its commit undoes some of that.
  bool has_dropped_work = false;
};

struct AttemptPlaced {
  EffectId id = 0;
  std::string machine;
};

struct LauncherFailed {
  std::string machine;
  std::string cause;
  /// How long it gets no work.
  Duration rest{};
  bool is_lasting = false;
};

struct AttemptEnded {
  EffectId id = 0;
  Observation seen;
  std::optional<Harvest> harvest;
};

/// The first part that did not merge.
struct Conflict {
  std::string id;
  Strings files;
  /// The combination and that part, and a merge of the two with the conflict markers in it.
  Strings sides;
  std::string commit;
};

struct Combination {
  std::string commit;
  std::string tree;
  Strings included;
  std::optional<Conflict> conflict;
  /// For the integration.
  Variant first_checks;
};

struct Combined {
  EffectId id = 0;
  Result<Combination> result;
};

struct Graftage {
  Work work;
  /// The files that it leaves with conflict markers.
  Strings conflicts;
};

struct Grafted {
  EffectId id = 0;
  Result<Graftage> result;
};

/// Each step that succeeded counts, also when a later one met trouble.
struct Published {
  EffectId id = 0;
  bool was_pushed = false;
  Number number = 0;
  std::string url;
  std::optional<ForgeTrouble> trouble;
};

struct CiRead {
  EffectId id = 0;
  Checks checks;
  std::optional<ForgeTrouble> trouble;
};

struct Shipped {
  /// 0 when a command did it.
  EffectId id = 0;
  /// What was done, in words.
  Result<std::string> result;
};

/// From a planning stage's agent.
struct SliceProposed {
  std::size_t task = 0;
  TaskSpec spec;
  bool is_continuation = false;
};

/// The record names these commits, and nothing has them any more.
struct CommitsLost {
  Strings commits;
};

struct BranchesExported {
  EffectId id = 0;
  /// A branch comes back under another name when its own was no longer afkd's to move.
  Result<std::vector<BranchUpdate>> result;
};

struct Notified {
  EffectId id = 0;
  /// Telegram's id for the message.
  Result<std::int64_t> result;
};

struct Journaled {
  JournalEntry entry;
};

/// A question to send, or with the status `deferred`, one to keep for the owner's return.
struct Asked {
  Decision decision;
  /// How long its task's agent may stay, to wait for the answer.
  Duration patience{};
  Duration expiry = usual_expiry;
};

struct Answered {
  std::size_t decision = 0;
  /// Empty when the owner's words were not clear.
  std::string verb;
  std::string raw;
  Via via = Via::cli;
};

/// The agent has been shown these answers.
struct AnswersShown {
  std::vector<std::size_t> decisions;
  bool by_tick = false;
};

struct FindingFiled {
  std::size_t task = 0;
  Remark remark;
  /// The id of the earlier one that it repeats.
  std::string same_as;
};

struct Counted {
  std::int64_t Counters::* counter = nullptr;
};
struct PauseSet {
  bool paused = false;
};
struct RetryRequested {
  std::size_t task = 0;
};
struct SkipRequested {
  std::size_t task = 0;
};
struct TaskAdded {
  TaskSpec spec;
  std::string fingerprint;
};
struct JobsSet {
  int jobs = 1;
};
/// The machine cannot take more work, for this reason; or, with none, it can again.
struct HoldSet {
  std::string reason;
};
struct Extended {
  Duration by{};
  /// New totals; 0 leaves one as it is.
  Caps caps;
};
struct ReachChanged {
  Reach reach;
};
/// Something outside the engine that the owner should hear of, once for each topic.
struct Troubled {
  std::string topic;
  std::string text;
};
struct AllowanceRead {
  AllowanceReading reading;
};
struct GuardChanged {
  Guard guard;
  /// The decision whose approval a command has just used.
  std::optional<std::size_t> approval;
};
/// The agent that drives the session has given its report.
struct Reported {};

using Event =
    std::variant<Opened, TimePassed, StopRequested, Suspended, AttemptPlaced, LauncherFailed, AttemptEnded, Combined,
                 Grafted, Published, CiRead, Shipped, SliceProposed, CommitsLost, BranchesExported, Notified, Journaled,
                 Asked, Answered, AnswersShown, FindingFiled, Counted, PauseSet, RetryRequested, SkipRequested,
                 TaskAdded, JobsSet, HoldSet, Extended, ReachChanged, Troubled, AllowanceRead, GuardChanged, Reported>;

}  // namespace afk
