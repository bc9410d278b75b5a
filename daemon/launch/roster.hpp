#pragma once

#include <vector>

#include "agents/agent.hpp"
#include "common/file.hpp"
#include "model/state.hpp"

namespace afk {

/// An agent that a session will use, as it is on this machine.
struct Hire {
  const Agent* agent = nullptr;
  /// Its program, and the files that its command line names.
  std::vector<Path> files;
  AgentHome home;
  AgentAccess access;
};

/// Every agent that the settings, the pipeline and the tasks call for. Refuses one that is unknown or missing, or that
/// a cap could not hold. Adds a notice to the charter for each choice that its agent cannot take.
std::vector<Hire> hire_agents(Charter& charter, const std::vector<Task>& tasks, const Variables& caller,
                              const Prices& prices, bool runs_here = true);

/// Refuses one that is missing on this machine.
Hire hire_agent(const Charter& charter, const AgentChoice& choice, const Variables& caller);
/// It has no login, no key, and no provider in its own settings.
bool lacks_login(const Hire& hire);

}  // namespace afk
