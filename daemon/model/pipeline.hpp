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

  [[nodiscard]] bool makes_change() const { return kind == StageKind::agent && produces == Product::change; }
};
AFK_FIELDS(Stage, name, kind, produces, prompt, claim, findings_go_to, rounds)

struct Pipeline {
  std::string name;
  std::vector<Stage> stages;
};
AFK_FIELDS(Pipeline, name, stages)

}  // namespace afk
