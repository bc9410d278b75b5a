// Codex's exec mode. Its events give no usage until the end, so that comes from the rollout file that it keeps.

#include <algorithm>
#include <set>

#include "agents/access.hpp"
#include "agents/event_reader.hpp"

namespace afk {
namespace {

constexpr double minutes_in_a_week = 7 * 24 * 60;

Strings codex_command_line(const AgentOptions& options) {
  // Its own sandbox cannot commit. A login shell would reset PATH, and it would wait for the network for ever.
  Strings words{"codex", "exec", "--json", "-s", "danger-full-access"};
  for (const auto* setting :
       {"approval_policy=never", "allow_login_shell=false", "features.unbounded_connection_retries=false"})
    add_option(words, "-c", setting);
  add_option(words, "-m", options.model);
  if (!options.effort.empty()) add_option(words, "-c", "model_reasoning_effort=" + dump(options.effort));
  add_option(words, "resume", options.session);
  words.emplace_back("-");
  return words;
}

Tokens codex_tokens(const Json& usage) {
  return apart_from_cache(count_at(usage, "input_tokens"), count_at(usage, "cached_input_tokens"),
                          count_at(usage, "cache_write_input_tokens"), count_at(usage, "output_tokens"));
}

/// Its last event names the cause only in words.
std::optional<Trouble> codex_trouble(std::string_view message) {
  for (const std::string_view lead : {"unexpected status ", "last status: "}) {
    if (const auto at = message.find(lead); at != std::string_view::npos)
      return trouble_of_status(parse_integer(message.substr(at + lead.size(), 3)).value_or(0));
  }
  if (mentions(message, {"usage limit"})) return Trouble::usage_limit;
  if (mentions(message, {"quota exceeded", "out of credits", "spend cap"})) return Trouble::no_credit;
  if (mentions(message, {"could not be refreshed", "sign in again", "missing environment variable"}))
    return Trouble::login;
  if (mentions(message, {"rate limit"})) return Trouble::rate_limit;
  if (mentions(message, {"at capacity", "high demand"})) return Trouble::overload;
  if (mentions(message, {"connection failed", "stream disconnected", "request timed out"})) return Trouble::unreachable;
  return std::nullopt;
}

class CodexReader final : public EventReader {
 public:
  explicit CodexReader(AgentOptions options) : EventReader(codex(), "Codex"), options_(std::move(options)) {
    seen_.usage.model = options_.model;
  }

  void read_transcript(std::string_view line, bool is_past) override {
    const auto record = json_in(line);
    const auto type = text_at(record, "type");
    const auto& payload = member(record, "payload");
    if (type == "turn_context" && !is_past) seen_.usage.model = text_at(payload, "model");
    if (type == "token_usage_record" && responses_.insert(text_at(payload, "response_id")).second) {
      add_to(recorded_, codex_tokens(member(payload, "usage")));
      count(recorded_, is_past);
    }
    if (type != "event_msg" || text_at(payload, "type") != "token_count") return;
    count(codex_tokens(member(member(payload, "info"), "total_token_usage")), is_past);
    if (!is_past) take_limits(member(payload, "rate_limits"));
  }

 private:
  std::string take(const Json& event) override {
    const auto type = text_at(event, "type");
    if (type == "thread.started") return note_session(text_at(event, "thread_id"));
    if (type == "error") return cat('[', text_at(event, "message"), "]\n");
    if (type == "item.started" || type == "item.completed")
      return take_item(member(event, "item"), type == "item.completed");
    if (type == "turn.started") has_finished_ = false;
    if (type == "turn.completed" || type == "turn.failed") {
      has_finished_ = true;
      last_turn_ = event;
    }
    return "";
  }

  std::string take_item(const Json& item, bool is_complete) {
    const auto type = text_at(item, "type");
    if (type == "command_execution" && !is_complete) {
      message_.clear();
      return describe_call("shell", item);
    }
    if (!is_complete) return "";
    if (type == "command_execution") return describe_output(text_at(item, "aggregated_output"));
    if (type == "agent_message") return (message_ = text_at(item, "text")) + '\n';
    if (type == "error") return cat('[', text_at(item, "message"), "]\n");
    std::string readable;
    for (const auto& change : member(item, "changes")) readable += describe_call("edit", change);
    return readable;
  }

  /// Every count that it gives is for the whole thread, the runs before a resume included.
  void count(const Tokens& total, bool is_past) {
    const auto more = raise_to(total_, total);
    if (!is_past) charge_tokens(more, seen_.usage.model, 0, options_, seen_.usage);
  }

  void take_limits(const Json& limits) {
    seen_.retry_at.reset();
    for (const auto* name : {"primary", "secondary"}) {
      const auto& window = member(limits, name);
      const auto used = number_at(window, "used_percent");
      const auto reset = number_at(window, "resets_at");
      if (used >= 100 && reset > 0)
        seen_.retry_at = std::max(seen_.retry_at.value_or(Time{}), time_from_seconds(reset));
      if (number_at(window, "window_minutes") == minutes_in_a_week) note_allowance(used, reset);
    }
  }

  void judge(std::optional<int> exit_status) override {
    if (!has_finished_) return ended_without_result(exit_status);
    count(codex_tokens(member(last_turn_, "usage")), false);
    if (text_at(last_turn_, "type") == "turn.failed") {
      const auto message = text_at(member(last_turn_, "error"), "message");
      const auto trouble = codex_trouble(message);
      // With bought credits it goes on past a full window, which then says nothing of another failure.
      if (trouble != Trouble::usage_limit) seen_.retry_at.reset();
      return request_failed(trouble, message);
    }
    exit_status.value_or(0) == 0 ? succeed(message_) : stopped("after its turn", exit_status);
  }

  AgentOptions options_;
  Json last_turn_;
  std::string message_;
  std::set<std::string> responses_;
  Tokens recorded_{};
  Tokens total_{};
};

AgentAccess codex_access(const Credentials& credentials) {
  auto environment =
      variables_named(credentials.caller, {"OPENAI_*", "CODEX_HOME", "CODEX_API_KEY", "CODEX_ACCESS_TOKEN",
                                           "CODEX_CA_CERTIFICATE", "CODEX_REFRESH_TOKEN_URL_OVERRIDE"});
  const auto file = json_in(credentials.login);
  auto login = text_at(file, "OPENAI_API_KEY").empty() ? Payment::unknown : Payment::by_token;
  if (environment.contains("CODEX_ACCESS_TOKEN") ||
      (member(file, "tokens").is_object() && text_at(file, "auth_mode") != "apikey"))
    login = Payment::subscription;
  auto access = choose_billing(std::move(environment), {"CODEX_API_KEY", "OPENAI_API_KEY"}, login, credentials);
  // It looks for OpenAI's key only under its own name.
  if (const auto key = value_of(access.environment, "OPENAI_API_KEY"); !key.empty())
    access.environment.emplace("CODEX_API_KEY", key);
  return access;
}

const Strings& codex_token_names() {
  static const Strings names{"access_token", "refresh_token", "id_token"};
  return names;
}

Strings codex_secrets(std::string_view login) {
  const auto file = json_in(login);
  Strings secrets{text_at(file, "OPENAI_API_KEY")};
  for (const auto& name : codex_token_names()) secrets.push_back(text_at(member(file, "tokens"), name));
  return secrets;
}

std::optional<std::string> refresh_codex_login(std::string_view current, std::string_view other) {
  auto ours = json_in(current);
  const auto theirs = json_in(other);
  const auto& tokens = member(theirs, "tokens");
  // The times are in UTC and ISO 8601, so they sort as text.
  if (!member(ours, "tokens").is_object() || text_at(theirs, "last_refresh") <= text_at(ours, "last_refresh") ||
      member(tokens, "account_id") != member(ours["tokens"], "account_id"))
    return std::nullopt;
  for (const auto& name : codex_token_names()) {
    if (text_at(tokens, name).empty()) return std::nullopt;
    ours["tokens"][name] = tokens[name];
  }
  ours["last_refresh"] = theirs["last_refresh"];
  return dump(ours, 2);
}

std::string decode_base64url(std::string_view text) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  std::string bytes;
  std::size_t bits = 0;
  unsigned held = 0;
  for (const char digit : text.substr(0, text.find_first_not_of(digits))) {
    bits = bits << 6U | digits.find(digit);
    if ((held += 6) >= 8) bytes += static_cast<char>(bits >> (held -= 8));
  }
  return bytes;
}

/// Its access token is a JWT.
std::optional<Time> codex_expiry(std::string_view login) {
  const auto parts = split(text_at(member(json_in(login), "tokens"), "access_token"), ".");
  const auto seconds = parts.size() == 3 ? number_at(json_in(decode_base64url(parts[1])), "exp") : 0;
  return seconds > 0 ? std::optional(time_from_seconds(seconds)) : std::nullopt;
}

}  // namespace

const Agent& codex() {
  static const Agent agent{
      .name = "codex",
      .how_to_install = "Install it with: npm install -g @openai/codex",
      .how_to_log_in = "codex login",
      .counts_tokens = true,
      .names_allowance = true,
      .takes_effort = true,
      .command_line = codex_command_line,
      .make_reader = [](const AgentOptions& options) -> std::unique_ptr<AgentReader> {
        return std::make_unique<CodexReader>(options);
      },
      .transcript_mark = [](const std::string& session) { return session; },
      .reopen =
          [](const std::string& session, const std::string& transcripts) {
            const auto fetch = cat("cp -R ", transcripts, R"(/. "${CODEX_HOME:-$HOME/.codex}/sessions" && )");
            return cat(transcripts.empty() ? "" : fetch, "codex resume ", session);
          },
      .home =
          [](const Variables& caller) {
            return AgentHome{.folder = folder_named(caller, "CODEX_HOME", "/.codex"),
                             .shared = {"config.toml", "AGENTS.md", "AGENTS.override.md", "prompts", "rules",
                                        value_of(caller, "HOME") + "/.agents/skills"},
                             .login = "auth.json",
                             .transcripts = "sessions"};
          },
      .access = codex_access,
      .login_secrets = codex_secrets,
      .refresh_login = refresh_codex_login,
      .login_expiry = codex_expiry,
  };
  return agent;
}

}  // namespace afk
