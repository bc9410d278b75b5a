#include "model/state.hpp"

namespace afk {

std::optional<std::size_t> State::find_decision(std::string_view id) const {
  const auto found = std::ranges::find(decisions, lower(trim(id)), &Decision::id);
  return found == decisions.end() ? std::nullopt : std::optional(static_cast<std::size_t>(found - decisions.begin()));
}

Strings gate_commands(const Settings& settings, const TaskSpec& task) {
  if (task.id == integration_id && !settings.integration_verify_cmd.empty()) return {settings.integration_verify_cmd};
  if (task.verify.empty() || task.verify == settings.verify_cmd) return {settings.verify_cmd};
  return {settings.verify_cmd, task.verify};
}

std::string agent_for(const Settings& settings, const TaskSpec& task) {
  if (!task.agent.empty()) return task.agent;
  return settings.agent_cmd.empty() ? settings.agent : std::string(command_agent);
}

std::string short_commit(const std::string& commit) { return commit.substr(0, 9); }

}  // namespace afk
