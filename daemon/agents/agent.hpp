#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "model/attempt.hpp"

namespace afk {

/// Follows one run of an agent.
class AgentReader {
 public:
  AgentReader() = default;
  AgentReader(const AgentReader&) = delete;
  AgentReader& operator=(const AgentReader&) = delete;
  AgentReader(AgentReader&&) = delete;
  AgentReader& operator=(AgentReader&&) = delete;
  virtual ~AgentReader() = default;

  /// Takes the next bytes of its standard output, and returns what a person should read of them.
  virtual std::string feed(std::string_view bytes) = 0;
  /// It has given its result, and has no reason to keep running.
  [[nodiscard]] virtual bool has_finished() const = 0;
  [[nodiscard]] virtual Usage usage_so_far() const { return {}; }
  /// How it ended, by its events and exit status together. No status: afkd ended it.
  [[nodiscard]] virtual Observation conclude(std::optional<int> exit_status) = 0;
};

struct AgentOptions {
  /// AGENT_CMD.
  std::string command;
  std::string model;
  std::string effort;
  std::string fallback_model;
  /// 0 is no limit.
  double max_cost = 0;
};
AFK_FIELDS(AgentOptions, command, model, effort, fallback_model, max_cost)

/// Where an agent keeps its settings, and what of that an attempt may have.
struct AgentHome {
  /// Empty when it has none.
  std::string folder;
  /// Names in `folder` that it may read.
  Strings shared;
  /// The file in `folder` that holds a login which the agent refreshes.
  std::string login;
  /// The folder in `folder` that it writes transcripts to.
  std::string transcripts;
  /// A further file that it needs a part of.
  std::string profile;
};
AFK_FIELDS(AgentHome, folder, shared, login, transcripts, profile)

struct AgentAccess {
  /// What it gets beyond what gates get.
  Variables environment;
  std::string billing;
  bool is_subscription = false;
};

/// One coding agent's program.
struct Agent {
  std::string_view name;
  /// Said when the program is missing.
  std::string_view how_to_install;
  /// It says what it uses, and can be held to a cost.
  bool is_metered = false;
  /// The prompt goes to its standard input.
  Strings (*command_line)(const AgentOptions& options);
  std::unique_ptr<AgentReader> (*make_reader)();
  AgentHome (*home)(const Variables& caller) = [](const Variables&) { return AgentHome{}; };
  /// Chooses among the caller's credentials. `login` is the text of AgentHome::login.
  AgentAccess (*access)(const Variables& caller, const Strings& pass_env, std::string_view login) =
      [](const Variables&, const Strings&, std::string_view) { return AgentAccess{}; };
  /// The part of AgentHome::profile that an attempt gets.
  std::string (*trim_profile)(std::string_view text) = nullptr;
  /// `current` with the tokens of `other`, if those are newer. Nothing else of `other` is taken.
  std::optional<std::string> (*refresh_login)(std::string_view current, std::string_view other) = nullptr;
  /// The secrets in a login file.
  Strings (*login_secrets)(std::string_view login) = nullptr;
};

const Agent& claude_code();
const Agent& shell_command();

const Agent* find_agent(std::string_view name);

}  // namespace afk
