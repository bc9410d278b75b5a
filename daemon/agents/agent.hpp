#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/attempt.hpp"
#include "model/price.hpp"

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
  /// Takes the next bytes of its standard error.
  virtual void overhear(std::string_view /*bytes*/) {}
  /// Takes a line of its transcript. What was there before this run is past, and has been charged.
  virtual void read_transcript(std::string_view /*line*/, bool /*is_past*/) {}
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
  /// Some cap depends on all that it uses being seen.
  bool is_capped = false;
  Prices prices;
  /// The session of its own to go on with.
  std::string session;
};
AFK_FIELDS(AgentOptions, command, model, effort, fallback_model, max_cost, is_capped, prices, session)

/// Where an agent keeps its settings, and what of that an attempt may have.
struct AgentHome {
  /// Empty when it has none.
  std::string folder;
  /// What it may read: names in `folder`, or absolute paths.
  Strings shared;
  /// The file in `folder` that holds a login which the agent refreshes.
  std::string login;
  /// The folder in `folder` that it writes transcripts to.
  std::string transcripts;
  /// A further file that it needs a part of.
  std::string profile;
};
AFK_FIELDS(AgentHome, folder, shared, login, transcripts, profile)

/// What there is to choose an agent's credentials from.
struct Credentials {
  Variables caller;
  Strings pass_env;
  /// The text of AgentHome::login.
  std::string login;
  /// Those that it will be asked for; "" is its own choice.
  Strings models{""};
};

enum class Payment : std::uint8_t { unknown, by_token, subscription };

struct AgentAccess {
  /// What it gets beyond what gates get.
  Variables environment;
  Payment payment = Payment::unknown;
  std::string billing;
};

/// One coding agent's program.
struct Agent {
  std::string_view name;
  /// Said when the program is missing.
  std::string_view how_to_install;
  /// The command that logs its user in.
  std::string_view how_to_log_in;
  bool counts_tokens = false;
  /// Without prices in the user's settings.
  bool names_cost = false;
  /// It reports a subscription's weekly allowance.
  bool names_allowance = false;
  bool takes_effort = false;
  bool takes_fallback_model = false;

  /// The prompt goes to its standard input.
  Strings (*command_line)(const AgentOptions& options);
  std::unique_ptr<AgentReader> (*make_reader)(const AgentOptions& options);
  /// For the options that it takes only as variables. `transcripts` is empty without a sandbox.
  void (*set_variables)(const AgentOptions& options, const std::string& transcripts, Variables& environment) = nullptr;
  /// What the paths of a session's transcripts hold. Null unless its reader needs them.
  std::string (*transcript_mark)(const std::string& session) = nullptr;
  /// The shell command with which a person takes a session over. `transcripts` is quoted, or empty without a sandbox.
  std::string (*reopen)(const std::string& session, const std::string& transcripts) = nullptr;

  AgentHome (*home)(const Variables& caller) = [](const Variables&) { return AgentHome{}; };
  AgentAccess (*access)(const Credentials& credentials) = [](const Credentials&) { return AgentAccess{}; };
  /// The part of AgentHome::profile that an attempt gets.
  std::string (*trim_profile)(std::string_view text) = nullptr;
  /// The secrets in a login file.
  Strings (*login_secrets)(std::string_view login) = nullptr;
  /// `current` with the tokens of `other`, if those are newer. Nothing else of `other` is taken. This and the next are
  /// null where a refresh leaves the old refresh token good.
  std::optional<std::string> (*refresh_login)(std::string_view current, std::string_view other) = nullptr;
  std::optional<Time> (*login_expiry)(std::string_view login) = nullptr;
};

const Agent& claude_code();
const Agent& codex();
const Agent& gemini_cli();
const Agent& opencode();
const Agent& shell_command();

/// All but the shell command.
const std::vector<const Agent*>& known_agents();
Strings agent_names();
const Agent* find_agent(std::string_view name);
/// Whether some agent would be given this variable of the caller's.
bool is_for_an_agent(const std::string& variable);

/// For command lines. Adds nothing when the value is empty.
void add_option(Strings& words, const char* option, const std::string& value);

}  // namespace afk
