#pragma once

#include <memory>

#include "support/world.hpp"

namespace afk {

/// A world whose agent is the real Claude Code, from build/tools, talking to a scripted model on the loopback.
class ClaudeWorld : public World {
 protected:
  ClaudeWorld();

  /// The steps are described in tests/tools/mock-model.mjs.
  void model_says(const Json& steps);
  /// The requests that the model has had, one a line.
  [[nodiscard]] std::string requests() const;

 private:
  std::unique_ptr<Child> server_;
};

/// Runs a script in tests/tools.
Command node_command(const std::string& script, const Strings& arguments);

}  // namespace afk
