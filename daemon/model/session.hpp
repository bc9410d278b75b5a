#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/pipeline.hpp"
#include "model/repository.hpp"
#include "model/settings.hpp"

namespace afk {

/// What is frozen when a session starts.
struct Charter {
  std::string id;
  std::string project;
  Time created;
  /// The caller's time zone, for showing times.
  Duration utc_offset{};
  /// The task list, as a path that works from the project's root.
  std::string source;
  Repository repository;
  std::string branch_prefix;
  Settings settings;
  Pipeline pipeline;
  /// Templates by name.
  Variables prompts;
  /// How the agent will be paid for, in words.
  std::string billing;
  Strings notices;
};
AFK_FIELDS(Charter, id, project, created, utc_offset, source, repository, branch_prefix, settings, pipeline, prompts,
           billing, notices)

enum class SessionStatus : std::uint8_t { active, expired, stopped, completed };
AFK_VALUES(SessionStatus, active, expired, stopped, completed)

enum class Verdict : std::uint8_t { none, green, partial, red };
AFK_VALUES(Verdict, none, green, partial, red)

struct Exclusion {
  std::string id;
  std::string reason;
};
AFK_FIELDS(Exclusion, id, reason)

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
};
AFK_FIELDS(Integration, verdict, reason, coverage)

struct Outage {
  Time until;
  std::string reason;
  int strikes = 0;
};
AFK_FIELDS(Outage, until, reason, strikes)

/// Lets the daemon tell a session's time although the system clock was set back.
struct ClockAnchor {
  std::string boot;
  /// The session's time when that boot began.
  Time boot_time;
};
AFK_FIELDS(ClockAnchor, boot, boot_time)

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

  double cost_usd = 0;
  std::int64_t tokens = 0;
  Duration longest_gate{};
  /// By agent.
  std::map<std::string, Outage> outages;

  Integration integration;
  /// What the integration task is working on.
  Coverage candidate;
  /// Why branches could not be written to the user's repository.
  std::string export_problem;
  int export_failures = 0;
};
AFK_FIELDS(Session, status, ending, stop_reason, deadline, updated, clock, effects_started, cost_usd, tokens,
           longest_gate, outages, integration, candidate, export_problem, export_failures)

}  // namespace afk
