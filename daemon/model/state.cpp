#include "model/state.hpp"

namespace afk {

std::optional<std::size_t> State::find_decision(std::string_view id) const {
  const auto found = std::ranges::find(decisions, lower(trim(id)), &Decision::id);
  return found == decisions.end() ? std::nullopt : std::optional(static_cast<std::size_t>(found - decisions.begin()));
}

std::vector<const Task*> listed_tasks(const State& state) {
  std::vector<const Task*> tasks;
  for (const auto& task : state.tasks) {
    if (task.is_listed() && !task.spec.done) tasks.push_back(&task);
  }
  return tasks;
}

Strings gate_commands(const Settings& settings, const TaskSpec& task) {
  if (task.id == integration_id && !settings.integration_verify_cmd.empty()) return {settings.integration_verify_cmd};
  if (task.verify.empty() || task.verify == settings.verify_cmd) return {settings.verify_cmd};
  return {settings.verify_cmd, task.verify};
}

AgentChoice agent_for(const Settings& settings, const TaskSpec& task, const Stage& stage) {
  const auto either = [](const std::string& first, const std::string& second) {
    return first.empty() ? second : first;
  };
  const auto named = [](const std::string& name, const std::string& command) {
    return command.empty() ? name : cat(command_agent);
  };
  AgentChoice choice{either(task.agent, named(settings.agent, settings.agent_cmd)), settings.agent_cmd,
                     either(task.model, settings.model), either(task.effort, settings.effort), settings.fallback_model};
  if (choice.name != named(settings.agent, settings.agent_cmd))
    choice = {task.agent, settings.agent_cmd, task.model, task.effort};
  if (stage.gives_verdict()) {
    const auto reviewer = either(named(settings.review_agent, settings.review_agent_cmd), choice.name);
    // One program's models mean nothing to another.
    if (reviewer != choice.name) choice = {reviewer};
    choice.command = either(settings.review_agent_cmd, settings.agent_cmd);
    choice.model = either(settings.review_model, choice.model);
  }
  // The task's own lines are about who makes its change, and beat the stage's there.
  const TaskSpec nothing;
  const auto& theirs = stage.makes_change() ? task : nothing;
  if (!stage.agent.empty() && theirs.agent.empty() && stage.agent != choice.name)
    return {stage.agent, "", stage.model, stage.effort};
  choice.model = either(theirs.model, either(stage.model, choice.model));
  choice.effort = either(theirs.effort, either(stage.effort, choice.effort));
  if (choice.name != command_agent) choice.command.clear();
  return choice;
}

bool takes_its_recommendation(const Settings& settings, const Decision& decision) {
  if (decision.gate == Gate::escalating || decision.pick.empty()) return false;
  return decision.gate == Gate::blocking || holds(settings.allow_gates, name_of(decision.gate));
}

std::optional<AgentChoice> fallback_agent(const Settings& settings) {
  if (!settings.fallback_agent_cmd.empty()) return AgentChoice{cat(command_agent), settings.fallback_agent_cmd};
  return settings.fallback_agent.empty() ? std::nullopt : std::optional(AgentChoice{settings.fallback_agent});
}

std::string short_commit(const std::string& commit) { return commit.substr(0, 9); }

}  // namespace afk
