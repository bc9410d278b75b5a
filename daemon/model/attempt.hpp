#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "common/describe.hpp"
#include "common/text.hpp"
#include "common/time.hpp"
#include "model/allowance.hpp"
#include "model/pipeline.hpp"

namespace afk {

/// Numbers the effects of one session. An attempt has the number of the effect that runs it.
using EffectId = std::int64_t;

/// How a run ended, as observed.
enum class Ending : std::uint8_t {
  normal,
  /// A gate said no, or an agent crashed or gave up.
  failed,
  timed_out,
  setup_failed,
  provider_unavailable,
  /// afkd's own machinery failed.
  broken,
  interrupted,
  /// It used what had been set aside for it.
  out_of_share,
};
AFK_VALUES(Ending, normal, failed, timed_out, setup_failed, provider_unavailable, broken, interrupted, out_of_share)

/// What the engine made of it. Only work_failed spends a retry.
enum class Outcome : std::uint8_t { running, done, work_failed, infrastructure_failed, interrupted };
AFK_VALUES(Outcome, running, done, work_failed, infrastructure_failed, interrupted)

struct Usage {
  double cost_usd = 0;
  /// With those read from and written to the provider's cache.
  std::int64_t input_tokens = 0;
  std::int64_t output_tokens = 0;
  /// What really ran, which a fallback can change.
  std::string model;
  std::string agent_session;
  /// The tokens by their price, as so many input tokens; and how much of that cost_usd does not cover, because the
  /// agent was killed before it said.
  double weight = 0;
  double unpriced_weight = 0;
  /// The first reading, and the latest.
  std::vector<AllowanceReading> allowance;
};
AFK_FIELDS(Usage, cost_usd, input_tokens, output_tokens, model, agent_session, weight, unpriced_weight, allowance)

/// What is set aside for one run of an agent. 0 is no limit.
struct Share {
  double cost_usd = 0;
  std::int64_t tokens = 0;
};
AFK_FIELDS(Share, cost_usd, tokens)

/// What a gate's test runners said of their own run.
struct RunnerSigns {
  bool no_tests = false;
  int cached = 0;
  int cacheable = 0;

  [[nodiscard]] bool is_replay() const { return cached > 0 && cached >= cacheable; }
};
AFK_FIELDS(RunnerSigns, no_tests, cached, cacheable)

/// What a worker saw of one agent or gate.
struct Observation {
  Ending ending = Ending::broken;
  /// The cause in a few words: "exit 1", "no output for 15m".
  std::string detail;
  int exit_status = 0;
  std::string final_message;
  /// The lines of its output that explain a failure.
  std::string excerpt;
  Usage usage;
  /// When the provider said that it would serve again.
  std::optional<Time> retry_at;
  /// The provider will not serve until a person has logged in or paid.
  bool needs_owner = false;
  RunnerSigns signs;
  /// Where its files are, when they could not be made into commits.
  std::string kept_at;
  /// The shell command with which a person takes the agent's session over.
  std::string reopen;
  /// For another gate to end.
  Duration waited{};
  /// In a gate that passed: the commands that failed all the same, and how often. The engine takes out the usual ones.
  std::map<std::string, int> lapses;

  [[nodiscard]] bool is_spotless() const { return ending == Ending::normal && lapses.empty(); }
};
AFK_FIELDS(Observation, ending, detail, exit_status, final_message, excerpt, usage, retry_at, needs_owner, signs,
           kept_at, reopen, waited, lapses)

struct ChangedFiles {
  std::size_t count = 0;
  /// The first few thousand.
  Strings paths;
};
AFK_FIELDS(ChangedFiles, count, paths)

/// One execution of one stage.
struct Attempt {
  EffectId id = 0;
  std::size_t task = 0;
  std::string stage;
  StageKind kind = StageKind::agent;
  /// From 1, within its task and stage. A run that cost nothing leaves its number to the next.
  int number = 1;
  std::string agent;
  /// AgentChoice::provider.
  std::string provider;
  /// Machine::name; empty in a session with no launchers.
  std::string machine;
  Share share;
  Strings commands;
  Time started;
  std::string start_commit;
  bool makes_change = false;
  /// For a gate.
  std::string tree;
  Subject subject = Subject::work;
  bool uncached = false;
  /// For a review: the Inspection::checks_digest of the changes that it was asked to vouch for.
  std::string asked_about;

  Outcome outcome = Outcome::running;
  std::string stop_reason;
  Time ended;
  std::string end_commit;
  ChangedFiles files;
  Observation seen;

  /// To a gate, its further runs look like its first, so that it cannot treat them differently.
  [[nodiscard]] std::string stage_as_told() const { return stage.substr(0, stage.find(':')); }
  void conclude(Outcome result, std::string reason) {
    outcome = result;
    stop_reason = std::move(reason);
  }
};
AFK_FIELDS(Attempt, id, task, stage, kind, number, agent, provider, machine, share, commands, started, start_commit,
           makes_change, tree, subject, uncached, asked_about, outcome, stop_reason, ended, end_commit, files, seen)

}  // namespace afk
