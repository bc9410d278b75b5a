#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/describe.hpp"

namespace afk {

enum class StageKind : std::uint8_t { agent, gate };
AFK_VALUES(StageKind, agent, gate)

/// What an agent stage must produce.
enum class Product : std::uint8_t {
  /// Commits. The evidence stands until a finding voids it.
  change,
  /// A claim about the tree as the agent leaves it. Any later edit makes it stale.
  verdict,
};
AFK_VALUES(Product, change, verdict)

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

  [[nodiscard]] bool makes_change() const { return kind == StageKind::agent && produces == Product::change; }
  [[nodiscard]] bool gives_verdict() const { return kind == StageKind::agent && produces == Product::verdict; }
  [[nodiscard]] bool is_projects_gate() const { return kind == StageKind::gate && command.empty() && !advisory; }
};
AFK_FIELDS(Stage, name, kind, produces, prompt, claim, findings_go_to, rounds, command, advisory, asks_on_red, subject)

struct Pipeline {
  std::string name;
  std::vector<Stage> stages;
};
AFK_FIELDS(Pipeline, name, stages)

}  // namespace afk
