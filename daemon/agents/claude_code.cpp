// Claude Code in print mode, with its events as JSON lines.

#include <algorithm>

#include "agents/access.hpp"
#include "agents/event_reader.hpp"

namespace afk {
namespace {

Strings claude_command_line(const AgentOptions& options) {
  Strings words{"claude",
                "-p",
                "--output-format",
                "stream-json",
                "--verbose",
                "--permission-mode",
                "bypassPermissions",
                "--strict-mcp-config",
                "--include-partial-messages"};
  add_option(words, "--model", options.model);
  add_option(words, "--effort", options.effort);
  add_option(words, "--fallback-model", options.fallback_model);
  add_option(words, "--resume", options.session);
  if (options.max_cost > 0) add_option(words, "--max-budget-usd", std::to_string(std::max(options.max_cost, 1e-6)));
  return words;
}

class ClaudeReader final : public EventReader {
 public:
  ClaudeReader() : EventReader(claude_code(), "Claude") {}

 private:
  void judge(std::optional<int> exit_status) override {
    if (result_.is_null() || result_.contains("startup_failure_reason")) return ended_without_result(exit_status);
    const auto reason = text_at(result_, "terminal_reason");
    const bool succeeded = member(result_, "is_error") == false && text_at(result_, "subtype") == "success";
    if (succeeded && has_finished_ && exit_status.value_or(0) == 0 && (reason.empty() || reason == "completed")) {
      succeed(text_at(result_, "result"));
    } else if (text_at(result_, "subtype") == "error_max_budget_usd") {
      seen_.ending = Ending::out_of_share;
      seen_.detail = "it used its share of the money";
    } else if (reason == "api_error") {
      classify_api_error();
    } else {
      stopped(reason.empty() ? text_at(result_, "subtype") : reason, exit_status);
    }
  }

  std::string take(const Json& event) override {
    const auto type = text_at(event, "type");
    if (type == "system") return take_system(event);
    if (type == "assistant") return take_assistant(event);
    if (type == "user") return take_tool_results(event);
    if (const auto& part = member(event, "event"); type == "stream_event" && part.contains("usage"))
      count(text_at(event, "api_message_id"), part["usage"]);
    if (type == "result") take_result(event);
    if (const auto& limit = member(event, "rate_limit_info"); type == "rate_limit_event") {
      const auto reset = number_at(limit, "resetsAt");
      const bool rejected = text_at(limit, "status") == "rejected" && reset > 0;
      seen_.retry_at = rejected ? std::optional(time_from_seconds(reset)) : std::nullopt;
      const auto& week = member(member(limit, "unifiedWindows"), "seven_day");
      if (member(week, "utilization").is_number())
        note_allowance(number_at(week, "utilization") * 100, number_at(week, "resetsAt"));
    }
    return "";
  }

  /// Several events give one response's usage, and only its last stream event has the output right. A result replaces
  /// these running figures.
  void count(const std::string& response, const Json& usage) {
    const Tokens now{count_at(usage, "input_tokens"), count_at(usage, "cache_read_input_tokens"),
                     count_at(usage, "cache_creation_input_tokens"), count_at(usage, "output_tokens")};
    seen_.usage.unpriced_weight += add_tokens(raise_to(responses_[response], now), seen_.usage);
  }

  std::string take_system(const Json& event) {
    const auto subtype = text_at(event, "subtype");
    if (subtype == "init") {
      seen_.usage.model = text_at(event, "model");
      return note_session(text_at(event, "session_id"));
    }
    if (subtype == "api_retry") return cat("[the request failed (", text_at(event, "error"), "); trying again]\n");
    if (subtype == "model_fallback") return cat("[falling back to ", text_at(event, "fallback_model"), "]\n");
    return "";
  }

  std::string take_assistant(const Json& event) {
    has_finished_ = false;  // A background task can wake it after a result.
    const auto& message = member(event, "message");
    api_error_ = text_at(event, "error");
    if (api_error_.empty() && member(event, "parent_tool_use_id").is_null())
      seen_.usage.model = text_at(message, "model");
    count(text_at(message, "id"), member(message, "usage"));
    std::string readable;
    for (const auto& block : member(message, "content")) {
      if (text_at(block, "type") == "text") readable += text_at(block, "text") + '\n';
      if (text_at(block, "type") == "tool_use")
        readable += describe_call(text_at(block, "name"), member(block, "input"));
    }
    return readable;
  }

  static std::string take_tool_results(const Json& event) {
    std::string readable;
    for (const auto& block : member(member(event, "message"), "content")) {
      readable += describe_output(text_at(block, "content"));
    }
    return readable;
  }

  /// Its totals take in the earlier runs of a resumed session, so what counts is the change since the last result.
  void take_result(const Json& event) {
    result_ = event;
    has_finished_ = true;
    const auto& change = member(event, "model_usage_since_last_result");
    if (!change.is_object()) priced_ = {};
    for (const auto& model : change.is_object() ? change : member(event, "modelUsage")) {
      priced_.cost_usd += dollars_at(model, "costUSD");
      add_tokens({count_at(model, "inputTokens"), count_at(model, "cacheReadInputTokens"),
                  count_at(model, "cacheCreationInputTokens"), count_at(model, "outputTokens")},
                 priced_);
    }
    replace_figures(seen_.usage, priced_);
  }

  void classify_api_error() {
    const auto status = count_at(result_, "api_error_status");
    auto trouble = trouble_of_status(status);
    if (status == 0 && api_error_ == "server_error") trouble = Trouble::unreachable;
    if (api_error_ == "authentication_failed") trouble = Trouble::login;
    if (api_error_ == "billing_error") trouble = Trouble::no_credit;
    if (text_at(result_, "api_error") == "usage_limit_reached") trouble = Trouble::usage_limit;
    request_failed(trouble, text_at(result_, "result"));
  }

  Json result_;
  Usage priced_;
  std::string api_error_;
  std::map<std::string, Tokens> responses_;
};

AgentHome claude_home(const Variables& caller) {
  const auto chosen = value_of(caller, "CLAUDE_CONFIG_DIR");
  const auto user_home = value_of(caller, "HOME");
  return {.folder = chosen.empty() ? user_home + "/.claude" : chosen,
          .shared = {"CLAUDE.md", "settings.json", "agents", "commands", "hooks", "plugins", "rules", "skills"},
          .login = ".credentials.json",
          .transcripts = "projects",
          .profile = (chosen.empty() ? user_home : chosen) + "/.claude.json"};
}

Json claude_tokens(std::string_view login) { return member(json_in(login), "claudeAiOauth"); }

AgentAccess claude_access(const Credentials& credentials) {
  auto environment = variables_named(credentials.caller, {"ANTHROPIC_*", "CLAUDE_*", "DISABLE_*", "API_TIMEOUT_MS"});
  // What ties a process to the conversation that started it, which an attempt is not part of.
  for (const auto* name :
       {"CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SSE_PORT", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_TMPDIR"})
    environment.erase(name);
  environment["IS_SANDBOX"] = "1";  // Without it, it will not skip permission prompts as root.
  environment["DISABLE_AUTOUPDATER"] = "1";

  auto login = Payment::unknown;
  if (environment.contains("CLAUDE_CODE_OAUTH_TOKEN") || claude_tokens(credentials.login).is_object())
    login = Payment::subscription;
  const bool has_bearer_token = environment.contains("ANTHROPIC_AUTH_TOKEN");
  auto access = choose_billing(std::move(environment), {"ANTHROPIC_API_KEY"}, login, credentials);
  return has_bearer_token ? choose_billing(std::move(access.environment), {}, Payment::by_token, credentials) : access;
}

/// The rest lists the user's projects, prompts and MCP servers with their secrets.
std::string trim_claude_profile(std::string_view text) {
  const auto profile = json_in(text);
  auto kept = Json::object();
  for (const auto* key : {"oauthAccount", "primaryApiKey", "userID", "hasCompletedOnboarding"}) {
    if (profile.contains(key)) kept[key] = profile[key];
  }
  return dump(kept);
}

std::optional<std::string> refresh_claude_login(std::string_view current, std::string_view other) {
  auto login = json_in(current);
  if (!claude_tokens(current).is_object() ||
      !take_newer_tokens(login["claudeAiOauth"], claude_tokens(other), {"accessToken", "refreshToken"}, "expiresAt"))
    return std::nullopt;
  return dump(login);
}

}  // namespace

const Agent& claude_code() {
  static const Agent agent{
      .name = "claude",
      .how_to_install =
          "Install it with: npm install -g @anthropic-ai/claude-code   Or choose another with AGENT in .afk.env.",
      .how_to_log_in = "claude",
      .counts_tokens = true,
      .names_cost = true,
      .names_allowance = true,
      .takes_effort = true,
      .takes_fallback_model = true,
      .command_line = claude_command_line,
      .make_reader = [](const AgentOptions&) -> std::unique_ptr<AgentReader> {
        return std::make_unique<ClaudeReader>();
      },
      .reopen =
          [](const std::string& session, const std::string& transcripts) {
            return cat("claude --resume ", transcripts.empty() ? session : cat(transcripts, "/*/", session, ".jsonl"));
          },
      .home = claude_home,
      .access = claude_access,
      .trim_profile = trim_claude_profile,
      .login_secrets =
          [](std::string_view login) {
            return Strings{text_at(claude_tokens(login), "accessToken"), text_at(claude_tokens(login), "refreshToken")};
          },
      .refresh_login = refresh_claude_login,
      .login_expiry = [](std::string_view login) { return expiry_at(claude_tokens(login), "expiresAt"); },
  };
  return agent;
}

}  // namespace afk
