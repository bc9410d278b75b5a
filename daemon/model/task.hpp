#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/assembly.hpp"
#include "model/attempt.hpp"
#include "model/plan.hpp"

namespace afk {

enum class TaskState : std::uint8_t {
  pending,
  running,
  waiting,
  proven,
  unproven,
  unchanged,
  failed,
  deferred,
  blocked,
  unfinished,
};
AFK_VALUES(TaskState, pending, running, waiting, proven, unproven, unchanged, failed, deferred, blocked, unfinished)

constexpr bool is_in_flight(TaskState state) {
  return state == TaskState::pending || state == TaskState::running || state == TaskState::waiting;
}

constexpr bool is_delivered(TaskState state) {
  return state == TaskState::proven || state == TaskState::unproven || state == TaskState::unchanged;
}

/// A stage's verdict, bound to what it judged.
struct Evidence {
  std::string stage;
  bool passed = false;
  std::string tree;
  /// The gate's commands; none for an agent's verdict.
  Strings commands;
  EffectId attempt = 0;
  /// What keeps this pass from being proof.
  std::string doubt;
  /// Attempt::asked_about.
  std::string vouched;
  /// A finding went to this stage afterwards.
  bool voided = false;
};
AFK_FIELDS(Evidence, stage, passed, tree, commands, attempt, doubt, vouched, voided)

/// Something wrong with the work, for the stage that owns it to mend.
struct Finding {
  std::string owner;
  std::string title;
  std::string detail;
};
AFK_FIELDS(Finding, owner, title, detail)

enum class Severity : std::uint8_t { critical, important, suggestion, nit, fyi };
AFK_VALUES(Severity, critical, important, suggestion, nit, fyi)

/// What an agent has filed about a task's work. A reviewer's serious ones become findings.
struct Remark {
  std::string id;
  Severity severity = Severity::important;
  std::string title;
  std::string detail;
  std::string file;
  std::string owner;
  /// How many attempts have filed it, and the last that did.
  int times = 0;
  EffectId attempt = 0;
  /// The stage that filed it, until a run of that stage has been ruled on.
  std::string open_in;

  [[nodiscard]] bool blocks() const { return severity == Severity::critical || severity == Severity::important; }
};
AFK_FIELDS(Remark, id, severity, title, detail, file, owner, times, attempt, open_in)

/// A branch in the user's repository.
struct Branch {
  std::string name;
  /// Where it should point, and where it is known to point.
  std::string wanted;
  std::string exported;
};
AFK_FIELDS(Branch, name, wanted, exported)

/// What changes about a task during a session.
struct Progress {
  TaskState state = TaskState::pending;
  std::string reason;
  /// A commit that holds all its blockers. Empty until they are delivered.
  std::string base;
  Work work;
  Loan loan;
  /// The loans in its base.
  std::vector<Part> borrowed;
  /// One of those did not pass.
  bool is_recalled = false;
  /// Their loans conflict, and only final commits are worth an agent's resolving.
  bool needs_delivered_blockers = false;
  /// What the agent that made the change said about it.
  std::string summary;
  std::vector<Evidence> evidence;
  std::vector<Finding> findings;
  std::vector<Remark> remarks;
  Strings doubts;
  /// It passes only under its own gate scripts, so it stays out of the integration.
  bool needs_own_scripts = false;
  /// It fails with the base's checks, and was delivered all the same: later work is judged by its versions.
  bool needs_own_checks = false;
  bool has_dropped_work = false;
  /// For later sessions: the commands that passed, and the fingerprints of the tasks under it.
  Strings gated_by;
  Strings built_on;
  /// Outside its scope, but allowed by its owner.
  Strings allowed_paths;
  /// What a failed advisory gate rolls back to.
  std::optional<Work> last_green;
  /// Why it fails, once its owner has had their say.
  std::string last_red;
  Assembly assembly;
  Carried carried;
  Rounds rounds;
  Plan plan;
  std::vector<Setback> setbacks;
  /// Doubts that no later evidence lifts.
  Strings lasting_doubts;
  /// Validating questions, its own or its slices', that nobody has answered.
  std::vector<Decision> unvalidated;
  /// The stages that may run only once, and have.
  Strings spent;
  Publication publication;
  /// Something that it needs has been merged, which the pull requests under it may be too old to hold.
  bool needs_the_base = false;

  /// The first is the task's own; the others keep commits that its agents left beside it.
  std::vector<Branch> branches{1};
  /// By stage: the runs that ended as done or work_failed.
  std::map<std::string, int> runs;
  /// Of those, the ones that were to make a change.
  int attempts = 0;
  /// What it had used when its owner last asked for another try, and has cost since.
  int attempts_forgiven = 0;
  std::map<std::string, int> runs_forgiven;
  double charged_usd = 0;
  /// What its last agent was given, if that was not enough.
  Share outgrown;
  bool skipped = false;
  /// The vault no longer has its commits, so it starts over once it is idle.
  bool is_lost = false;
  /// Infrastructure faults in a row.
  int faults = 0;
  Time not_before;
  double cost_usd = 0;
  Duration agent_time{};
  /// How long it is expected to take, against the session's other tasks.
  int weight = 1;
  std::optional<EffectId> busy_with;

  /// Its agent has put a question since it started, and has not seen the answer.
  bool parked = false;
  /// What its owner has decided, in words for a prompt.
  Strings answers;

  /// The session that delivered it, when that was an earlier one.
  std::string delivered_by;
  /// The session's base already holds its commits.
  bool merged = false;
  /// What an earlier session left unfinished, and the base that it stands on.
  std::optional<Work> saved_work;
  std::string saved_base;

  [[nodiscard]] const Branch& branch() const { return branches.front(); }
  [[nodiscard]] bool can_be_retried() const {
    return state == TaskState::failed || state == TaskState::deferred || state == TaskState::unfinished;
  }
  [[nodiscard]] bool has_change() const { return work.files.count > 0; }
  /// Since it was last given a fresh start.
  [[nodiscard]] int rounds_used(const std::string& stage) const {
    const auto count = [&](const auto& counts) { return counts.contains(stage) ? counts.at(stage) : 0; };
    return count(runs) - count(runs_forgiven);
  }
  void forgive() {
    attempts_forgiven = attempts;
    runs_forgiven = runs;
  }
};
AFK_FIELDS(Progress, state, reason, base, work, loan, borrowed, is_recalled, needs_delivered_blockers, agent_time,
           weight, summary, evidence, findings, remarks, doubts, needs_own_scripts, needs_own_checks, has_dropped_work,
           gated_by, built_on, allowed_paths, last_green, last_red, assembly, carried, rounds, plan, setbacks,
           lasting_doubts, unvalidated, spent, publication, needs_the_base, runs_forgiven, is_lost, branches, runs,
           attempts, attempts_forgiven, charged_usd, outgrown, skipped, faults, not_before, cost_usd, busy_with, parked,
           answers, delivered_by, merged, saved_work, saved_base)

constexpr std::string_view base_id = "_base";
constexpr std::string_view integration_id = "_integration";

struct Task : Progress {
  TaskSpec spec;
  /// A hash of spec.identity, by which later sessions know the task.
  std::string fingerprint;

  /// It comes from the user's list, and is not one of afkd's own two.
  [[nodiscard]] bool is_listed() const { return !is_base() && !is_integration(); }
  [[nodiscard]] bool is_slice() const { return !spec.parent.empty(); }
  /// Its work is delivered in its own right, and not as part of another task's.
  [[nodiscard]] bool is_whole() const { return is_listed() && !is_slice(); }
  /// It is not the session's to do, but is an open pull request on which others stand.
  [[nodiscard]] bool is_outside() const { return spec.done && publication.number != 0; }
  [[nodiscard]] bool is_base() const { return spec.id == base_id; }
  [[nodiscard]] bool is_integration() const { return spec.id == integration_id; }
};

}  // namespace afk
