#pragma once

// The guard rail inside an interactive agent: what the conversation that started a session may still do.

#include "guard/shell.hpp"
#include "model/event.hpp"
#include "model/state.hpp"

namespace afk {

struct ToolUse {
  /// For one of afkctl's MCP tools, the command that it stands for. Empty for a tool that is no shell.
  ShellScript script;
  /// The branch that is checked out.
  std::string head;
};

ToolUse describe_tool_use(const std::string& tool, std::string_view command);
bool starts_a_session(const ToolUse& use);

struct Ruling {
  /// For the agent. Empty when the tool may run.
  std::string denial;
  bool halts = false;
  std::vector<GuardChanged> changes;
};

Ruling rule_on(const ToolUse& use, const State& state, Time now);
/// The session is stopped or out of budget. An early report does not lift its deadline.
bool is_spent(const State& state, Time now);

}  // namespace afk
