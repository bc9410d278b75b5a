#include "agents/agent.hpp"

namespace afk {

const std::vector<const Agent*>& known_agents() {
  static const std::vector<const Agent*> agents{&claude_code(), &codex(), &gemini_cli(), &opencode()};
  return agents;
}

Strings agent_names() {
  Strings names;
  for (const auto* agent : known_agents()) names.emplace_back(agent->name);
  return names;
}

const Agent* find_agent(std::string_view name) {
  if (name == shell_command().name) return &shell_command();
  const auto found = std::ranges::find(known_agents(), name, &Agent::name);
  return found == known_agents().end() ? nullptr : *found;
}

bool is_for_an_agent(const std::string& variable) {
  const Variables caller{{variable, "set"}};
  return std::ranges::any_of(known_agents(), [&](const Agent* agent) {
    return agent->access({.caller = caller}).environment.contains(variable);
  });
}

void add_option(Strings& words, const char* option, const std::string& value) {
  if (!value.empty()) words.insert(words.end(), {option, value});
}

}  // namespace afk
