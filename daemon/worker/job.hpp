#pragma once

// What the daemon asks of afk-worker, and what comes back.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "agents/agent.hpp"
#include "common/file.hpp"
#include "model/attempt.hpp"
#include "model/machine.hpp"
#include "model/repository.hpp"
#include "model/settings.hpp"

namespace afk {

enum class Access : std::uint8_t {
  /// An empty folder, or a file that cannot be read.
  hidden,
  readable,
  writable,
  /// Readable, and writes go to a layer that is thrown away.
  scratch,
  /// A symbolic link to `source`.
  link,
};
AFK_VALUES(Access, hidden, readable, writable, scratch, link)

/// What a sandbox shows at one path. The deepest rule wins; what no rule covers is readable.
struct Mount {
  std::string path;
  Access access = Access::hidden;
  /// What is shown there, when that is not the path itself.
  std::string source;
};
AFK_FIELDS(Mount, path, access, source)

struct SandboxPlan {
  std::string program;
  std::vector<Mount> mounts;
  /// Each attempt gets a home of its own at this path, holding these files.
  std::string home;
  Variables home_files;
};
AFK_FIELDS(SandboxPlan, program, mounts, home, home_files)

/// An agent's session from an earlier attempt.
struct Resumption {
  std::string session;
  /// That attempt's.
  std::string folder;
  /// Takes the place of the job's, which the session has had.
  std::string prompt;
};
AFK_FIELDS(Resumption, session, folder, prompt)

struct AgentJob {
  std::string name;
  AgentOptions options;
  AgentHome home;
  Variables environment;
  std::string prompt;
  /// For the commit that keeps what it leaves uncommitted.
  std::string commit_message;
  /// Where the worker stops it; 0 is nowhere. The meter is the session's.
  std::int64_t most_tokens = 0;
  double weekly_percent = 0;
  AllowanceMeter allowance;
  /// Where the first worker to get a reading leaves it for the others, while the meter has none.
  std::string first_reading_file;
  std::optional<Resumption> resumption;
};
AFK_FIELDS(AgentJob, name, options, home, environment, prompt, commit_message, most_tokens, weekly_percent, allowance,
           first_reading_file, resumption)

/// What a machine behind a launcher is told, so that it can provide for a job by itself.
struct Needs {
  /// Only those that shape a sandbox and an environment.
  Settings settings;
  /// Laid over the worker's own environment, before the usual rules choose from it.
  Variables caller;
  /// Laid over what they chose.
  Variables environment;
  /// These must be there, besides the job's own agent.
  Strings programs;
  std::vector<AgentChoice> agents;
  bool fresh_worktree = false;
};
AFK_FIELDS(Needs, settings, caller, environment, programs, agents, fresh_worktree)

/// Sends a job to another machine.
struct Posting {
  Machine machine;
  /// The launcher's.
  Variables environment;
  Needs needs;
};
AFK_FIELDS(Posting, machine, environment, needs)

/// Safe to send twice: a second worker waits for the first, returns its result, or saves what it left.
struct Job {
  /// The attempt's own folder, for its log, result and packs.
  std::string folder;
  /// A worktree and its records, reused from job to job.
  std::string slot;
  Repository repository;
  std::string commit;
  std::string branch;

  /// An agent, or else the commands of a gate.
  std::optional<AgentJob> agent;
  Strings commands;
  std::string setup_cmd;
  std::string teardown_cmd;
  /// The commit holds the agent's own earlier work, so a failing set-up may be for it to mend.
  bool setup_may_fail = false;
  /// While the files that match are as on the base, what the set-up made there stands in for running it.
  Strings setup_inputs;
  /// No agent has had a hand in the commit, so what the set-up makes may be kept for that.
  bool stocks_setup = false;
  /// A folder whose content is copied into the worktree.
  std::string seed;

  Variables environment;
  std::optional<SandboxPlan> sandbox;
  Duration timeout{};
  Duration idle_timeout{};
  /// What is left of the session's budget.
  Duration remaining{};
  /// The environment in which to start the daemon again if it dies. Empty: leave that to others.
  Variables revival;
  /// Once it is checked out, it waits until no other such gate of the session is running.
  bool takes_turns = false;
  /// No later daemon would adopt it.
  bool ends_with_the_daemon = false;
  std::optional<Posting> posting;
};
AFK_FIELDS(Job, folder, slot, repository, commit, branch, agent, commands, setup_cmd, teardown_cmd, setup_may_fail,
           seed, environment, sandbox, timeout, idle_timeout, remaining, revival, ends_with_the_daemon, setup_inputs,
           stocks_setup, takes_turns, posting)

/// The descriptor on which a worker that prepares a slot is given that slot's lock.
constexpr int lent_lock = 3;

/// An agent's work as it leaves the worktree. Nothing in it is trusted until the vault has checked it.
struct Shipment {
  std::string head;
  Strings asides;
  /// File names in the attempt's folder, submodules first.
  Strings packs;
  /// The commits that submodules were left at.
  Strings submodule_heads;
};
AFK_FIELDS(Shipment, head, asides, packs, submodule_heads)

enum class LauncherFault : std::uint8_t {
  none,
  /// After these two nothing was spent or made, so the job can go elsewhere.
  refused,
  /// Also for a gate that was cut off.
  queued,
  /// It went away in the middle.
  cut,
};
AFK_VALUES(LauncherFault, none, refused, queued, cut)

struct JobResult {
  Observation seen;
  std::optional<Shipment> shipment;
  LauncherFault fault = LauncherFault::none;

  [[nodiscard]] bool is_void() const { return fault == LauncherFault::refused || fault == LauncherFault::queued; }
};
AFK_FIELDS(JobResult, seen, shipment, fault)

/// The files in an attempt's folder.
namespace attempt_file {
constexpr const char* log = "output.log";
constexpr const char* prompt = "prompt.md";
constexpr const char* result = "result.json";
constexpr const char* usage = "usage.json";
/// A link to the earlier attempt's, where its agent goes on with that one's session.
constexpr const char* transcripts = "transcripts";
/// The path at which its agent saw the worktree.
constexpr const char* workplace = "workplace";
/// The path of the slot that it was given.
constexpr const char* slot = "slot";
/// A later one than the job has: the boot's id, and milliseconds since it.
constexpr const char* deadline = "deadline";
/// The name of the machine that it was given to, and its own name there once it may have started.
constexpr const char* machine = "machine";
constexpr const char* ticket = "ticket";
/// Where its agent's afkctl connects.
constexpr const char* socket = "socket/afkd.sock";
constexpr const char* lfs = "lfs";
/// Only when its work could not be turned into commits.
constexpr const char* worktree = "worktree";
}  // namespace attempt_file

}  // namespace afk
