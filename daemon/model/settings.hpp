#pragma once

#include <string>

#include "common/describe.hpp"
#include "common/text.hpp"
#include "common/time.hpp"

namespace afk {

/// A project's .afk.env, after overrides.
struct Settings {
  std::string verify_cmd;
  std::string integration_verify_cmd;
  std::string advisory_cmd;
  bool allow_red_base = false;
  std::string setup_cmd;
  std::string teardown_cmd;
  Strings seed_globs;
  Strings setup_inputs;

  std::string agent = "claude";
  std::string agent_cmd;
  std::string model;
  std::string effort;
  std::string fallback_model;
  std::string fallback_agent;
  std::string fallback_agent_cmd;
  std::string review_agent;
  std::string review_agent_cmd;
  std::string review_model;
  std::string pipeline = "reviewed";

  int jobs = 1;
  int max_attempts = 2;
  /// 0 is no cap.
  double max_cost = 0;
  double max_task_cost = 0;
  double max_tokens = 0;
  double max_weekly = 0;
  Duration timeout = 45min;
  Duration idle_timeout = 15min;
  bool verify_lock = true;
  bool integration = true;
  bool eager = false;
  std::string base_branch;

  /// 0: CI is not consulted.
  Duration ci_timeout = 15min;
  std::string label = "ready-for-agent";
  std::string label_review = "in-review";
  std::string label_ko = "ready-for-human";

  Strings allow_gates{"advisory", "validating"};
  int max_parallel = 10;
  bool continue_sequence = false;
  int max_workspaces = 5;

  bool sandbox = true;
  Strings sandbox_writable;
  Strings sandbox_readable;
  Strings pass_env;
  std::string notify_cmd;
};
AFK_FIELDS(Settings, verify_cmd, integration_verify_cmd, advisory_cmd, allow_red_base, setup_cmd, teardown_cmd,
           seed_globs, setup_inputs, agent, agent_cmd, model, effort, fallback_model, fallback_agent,
           fallback_agent_cmd, review_agent, review_agent_cmd, review_model, pipeline, jobs, max_attempts, max_cost,
           max_task_cost, max_tokens, max_weekly, timeout, idle_timeout, verify_lock, integration, eager, base_branch,
           ci_timeout, label, label_review, label_ko, allow_gates, max_parallel, continue_sequence, max_workspaces,
           sandbox, sandbox_writable, sandbox_readable, pass_env, notify_cmd)

/// Which program runs an agent's stage, and how.
struct AgentChoice {
  std::string name;
  std::string command;
  std::string model;
  std::string effort;
  std::string fallback_model;

  /// Choices with the same one are away together.
  [[nodiscard]] std::string provider() const { return name + command; }
};
AFK_FIELDS(AgentChoice, name, command, model, effort, fallback_model)

/// The agent that stands for AGENT_CMD.
constexpr std::string_view command_agent = "command";

}  // namespace afk
