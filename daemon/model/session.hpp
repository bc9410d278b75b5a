#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/assembly.hpp"
#include "model/forge.hpp"
#include "model/pipeline.hpp"
#include "model/repository.hpp"
#include "model/settings.hpp"

namespace afk {

/// Who decides what is worked on next.
enum class Driver : std::uint8_t { daemon, agent };
AFK_VALUES(Driver, daemon, agent)

/// What is frozen when a session starts.
struct Charter {
  std::string id;
  std::string project;
  Time created;
  /// The caller's time zone, for showing times.
  Duration utc_offset{};
  /// The task list, as a path that works from the project's root.
  std::string source;
  /// What it was read as, in words.
  std::string form;
  /// Its tasks start in the order listed, not longest chain first, and a red gate is put to the owner.
  bool is_stepwise = false;
  Repository repository;
  std::string base_tree;
  std::string branch_prefix;
  /// Its own, in the state directory.
  std::string folder;
  Settings settings;
  Pipeline pipeline;
  Pipeline slice_pipeline;
  /// For errands.
  Pipeline resolve;
  Pipeline repair;
  /// Templates by name.
  Variables prompts;
  /// How the agent will be paid for, in words.
  std::string billing;
  Strings notices;
  /// Set when the session has been granted to push and to open pull requests.
  std::optional<Remote> forge;
  /// The repository shows signs of CI, so that checks which have not appeared are waited for longer.
  bool expects_ci = false;
  /// Its cost comes out of a watch's budget for the night.
  bool is_watched = false;
  /// The command that carries on from where it ended.
  std::string command;
  /// It ends by asking its owner for a GO.
  bool asks_to_ship = false;
  /// Where a GO opens a pull request. With none, it moves the local base branch.
  std::optional<Remote> ships_to;

  /// How many gates VERIFY_LOCK allows at once: one for each machine.
  int gate_machines = 1;
  /// Workers see to VERIFY_LOCK themselves, so a gate can be checked out while the one before it runs.
  bool queues_gates = false;
  Driver driver = Driver::daemon;
  /// These three are for a session that an agent drives.
  Duration checkpoint_every{};
  std::string work_branch;
  std::string baseline_tag;
};
AFK_FIELDS(Charter, id, project, created, utc_offset, source, form, is_stepwise, repository, base_tree, branch_prefix,
           folder, settings, pipeline, slice_pipeline, resolve, repair, prompts, billing, notices, forge, expects_ci,
           is_watched, command, asks_to_ship, ships_to, gate_machines, queues_gates, driver, checkpoint_every,
           work_branch, baseline_tag)

enum class SessionStatus : std::uint8_t { active, expired, stopped, completed };
AFK_VALUES(SessionStatus, active, expired, stopped, completed)

enum class Verdict : std::uint8_t { none, green, partial, red };
AFK_VALUES(Verdict, none, green, partial, red)

/// Which delivered tasks a combination holds.
struct Coverage {
  Strings included;
  std::vector<Exclusion> excluded;
};
AFK_FIELDS(Coverage, included, excluded)

/// The last verdict on a combination.
struct Integration {
  Verdict verdict = Verdict::none;
  std::string reason;
  Coverage coverage;
  /// Its own, and those of the tasks that it holds.
  Strings doubts;
  /// Files that several tasks added, or gave one number.
  Strings clashes;
  EffectId gate = 0;
};
AFK_FIELDS(Integration, verdict, reason, coverage, doubts, clashes, gate)

struct Outage {
  Time until;
  std::string reason;
  int strikes = 0;
  /// The provider named that time itself.
  bool is_stated = false;
};
AFK_FIELDS(Outage, until, reason, strikes, is_stated)

/// Lets the daemon tell a session's time although the system clock was set back.
struct ClockAnchor {
  std::string boot;
  /// The session's time when that boot began.
  Time boot_time;
};
AFK_FIELDS(ClockAnchor, boot, boot_time)

/// How the owner can be reached.
struct Reach {
  bool telegram = false;
  int most_questions = 3;
};
AFK_FIELDS(Reach, telegram, most_questions)

struct Counters {
  std::int64_t commits = 0;
  std::int64_t escalations = 0;
  std::int64_t deferred = 0;
};
AFK_FIELDS(Counters, commits, escalations, deferred)

/// 0 is no cap.
struct Caps {
  double cost_usd = 0;
  std::int64_t tokens = 0;
  /// Of the provider's weekly allowance.
  double weekly_percent = 0;
};
AFK_FIELDS(Caps, cost_usd, tokens, weekly_percent)

/// The hold on the agent conversation that started the session.
struct Guard {
  /// Empty when there is none, or its user has taken over again.
  std::string conversation;
  std::optional<Time> wrap_up_began;
  int wrap_up_calls = 0;
  int refusals = 0;
};
AFK_FIELDS(Guard, conversation, wrap_up_began, wrap_up_calls, refusals)

/// In slots times time.
struct SlotUse {
  Duration busy{};
  /// By what they waited for.
  std::map<std::string, Duration> idle;
};
AFK_FIELDS(SlotUse, busy, idle)

/// What came of a session's tasks. Slices do not count.
struct Yield {
  std::size_t tasks = 0;
  std::size_t delivered = 0;
  /// The tasks that its agents took to an end, and those of them that the first attempt delivered.
  std::size_t concluded = 0;
  std::size_t at_first_attempt = 0;
};
AFK_FIELDS(Yield, tasks, delivered, concluded, at_first_attempt)

/// What changes about a session, apart from its tasks.
struct Session {
  SessionStatus status = SessionStatus::active;
  /// The status that it will have once its workers have ended and their work is saved.
  std::optional<SessionStatus> ending;
  std::string stop_reason;
  Time deadline;
  Time updated;
  ClockAnchor clock;
  std::int64_t effects_started = 0;

  int jobs = 1;
  Caps caps;
  /// Where afkd's own two tasks are, if it has them.
  std::optional<std::size_t> base_at;
  std::optional<std::size_t> integration_at;

  double cost_usd = 0;
  std::int64_t tokens = 0;
  /// Usage::weight.
  double weight = 0;
  Duration longest_gate{};
  SlotUse slots;
  /// By AgentChoice::provider.
  std::map<std::string, Outage> outages;

  Integration integration;
  /// Merges of conflicting blockers that have passed, newest first.
  std::vector<Probe> resolutions;
  bool advisory_fails_on_base = false;
  /// Observation::lapses of the base's gate.
  std::map<std::string, int> usual_lapses;
  /// Why branches could not be written to the user's repository.
  std::string export_problem;
  int export_failures = 0;
  /// What shipping did, or why it failed.
  std::string shipped;
  std::string ship_problem;

  bool paused = false;
  /// Why nothing may start, though nobody paused it.
  std::string hold;
  Reach reach;
  Counters counters;
  std::optional<Time> last_tick;
  /// The last sign of life from the agent that drives it.
  Time last_heard;
  Time last_checkpoint;
  /// What the owner has been told is wrong, so that they are told once.
  Strings alerts;
  AllowanceMeter allowance;
  /// The agents' runs that have added to it.
  int metered_runs = 0;
  Guard guard;
  /// Once it has ended, so that a list of sessions need not read their tasks.
  std::optional<Yield> yield;
};
AFK_FIELDS(Session, status, ending, stop_reason, deadline, updated, clock, effects_started, jobs, caps, base_at,
           integration_at, cost_usd, tokens, weight, longest_gate, slots, outages, integration, resolutions,
           advisory_fails_on_base, usual_lapses, export_problem, export_failures, shipped, ship_problem, paused, hold,
           reach, counters, last_tick, last_heard, last_checkpoint, alerts, allowance, metered_runs, guard, yield)

}  // namespace afk
