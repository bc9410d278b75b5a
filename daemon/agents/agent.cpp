#include "agents/agent.hpp"

namespace afk {

const Agent* find_agent(std::string_view name) {
  for (const auto* agent : {&claude_code(), &shell_command()}) {
    if (agent->name == name) return agent;
  }
  return nullptr;
}

}  // namespace afk
