#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/describe.hpp"
#include "common/time.hpp"

namespace afk {

enum class StageKind : std::uint8_t {
  agent,
  gate,
  /// Runs the task's slices as tasks of their own, and merges each into its work.
  build,
};
AFK_VALUES(StageKind, agent, gate, build)

/// What an agent stage must produce.
enum class Product : std::uint8_t {
  /// Commits. The evidence stands until a finding voids it.
  change,
  /// A claim about the tree as the agent leaves it. Any later edit makes it stale.
  verdict,
  /// Its final message. It is stale once a document before it has changed.
  document,
  /// A document, and the slices that it adds.
  slices,
};
AFK_VALUES(Product, change, verdict, document, slices)

/// When a stage that produces a change runs, and whether it must change something.
enum class Need : std::uint8_t { required, optional, on_findings };
AFK_VALUES(Need, required, optional, on_findings)

/// What a gate stage is run on. All but the first are added by afkd after a pipeline's gate, and run only when called
/// for.
enum class Subject : std::uint8_t {
  work,
  /// The work again, because its pass was only a cache's replay.
  uncached,
  /// The variants of an Inspection.
  base_checks,
  base_scripts,
  first_checks,
  spoiled,
  new_tests,
};
AFK_VALUES(Subject, work, uncached, base_checks, base_scripts, first_checks, spoiled, new_tests)

struct Stage {
  std::string name;
  StageKind kind = StageKind::agent;
  Product produces = Product::change;
  /// The name of a prompt.
  std::string prompt;
  /// For a verdict, the last line that gives it. For a change, the one that says that none was needed.
  std::string claim;
  /// The stage that must act on what this one finds. Empty: nobody can, so a failure is final.
  std::string findings_go_to;
  /// How often a verdict is asked for before its absence becomes a doubt.
  int rounds = 3;
  /// For a gate: what it runs in place of the project's gate.
  std::string command;
  /// Its failure rolls the last step back.
  bool advisory = false;
  /// Its last failure is put to the owner.
  bool asks_on_red = false;
  Subject subject = Subject::work;
  Need need = Need::required;
  /// For slices: the stage that must look again when new slices drop an acceptance criterion.
  std::string drift_goes_to;
  /// Running it again takes its owner's approval.
  bool once = false;
  std::string agent;
  std::string model;
  std::string effort;
  std::optional<Duration> timeout;

  [[nodiscard]] bool plans() const {
    return kind == StageKind::agent && (produces == Product::document || produces == Product::slices);
  }
  [[nodiscard]] bool makes_change() const { return kind == StageKind::agent && produces == Product::change; }
  [[nodiscard]] bool gives_verdict() const { return kind == StageKind::agent && produces == Product::verdict; }
  [[nodiscard]] bool is_projects_gate() const { return kind == StageKind::gate && command.empty() && !advisory; }
};
AFK_FIELDS(Stage, name, kind, produces, prompt, claim, findings_go_to, rounds, command, advisory, asks_on_red, subject,
           need, drift_goes_to, once, agent, model, effort, timeout)

struct Pipeline {
  std::string name;
  std::vector<Stage> stages;
  /// With this, its stages are gone through again and again, until their first agent's last line is this claim.
  std::string repeat_until;
  /// How many rounds in a row may make no progress.
  int stalls = 3;
  /// Above 0, it replaces MAX_ATTEMPTS: each finding may be corrected this often without progress.
  int corrections = 0;
  /// It ends in a GO or a NO-GO.
  bool seals = false;
  /// The name of the pipeline of its slices.
  std::string slices;

  [[nodiscard]] bool repeats() const { return !repeat_until.empty(); }
};
AFK_FIELDS(Pipeline, name, stages, repeat_until, stalls, corrections, seals, slices)

}  // namespace afk
