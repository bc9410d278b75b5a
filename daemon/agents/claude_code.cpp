// Claude Code in print mode, with its events as JSON lines.

#include <algorithm>
#include <array>

#include "agents/agent.hpp"
#include "common/json.hpp"
#include "proto/framing.hpp"

namespace afk {
namespace {

constexpr std::size_t longest_event = std::size_t{32} << 20U;
constexpr std::size_t longest_message = 16384;

Strings command_line(const AgentOptions& options) {
  Strings words{"claude",
                "-p",
                "--output-format",
                "stream-json",
                "--verbose",
                "--permission-mode",
                "bypassPermissions",
                "--strict-mcp-config",
                "--include-partial-messages"};
  const auto add = [&](const char* option, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {option, value});
  };
  add("--model", options.model);
  add("--effort", options.effort);
  add("--fallback-model", options.fallback_model);
  if (options.max_cost > 0) add("--max-budget-usd", std::to_string(std::max(options.max_cost, 1e-6)));
  return words;
}

std::int64_t count_at(const Json& object, std::string_view key) {
  return static_cast<std::int64_t>(std::clamp(number_at(object, key), 0.0, 1e11));
}

/// Input, read from the cache, written to it, and output.
using Tokens = std::array<std::int64_t, 4>;

/// Returns their weight, by the ratios of Claude's list prices.
double add_tokens(const Tokens& tokens, Usage& usage) {
  const auto [input, read, written, output] = tokens;
  usage.input_tokens += input + read + written;
  usage.output_tokens += output;
  const auto weight = static_cast<double>(20 * input + 2 * read + 25 * written + 100 * output) / 20;
  usage.weight += weight;
  return weight;
}

std::string describe_tool_call(const Json& block) {
  const auto& input = member(block, "input");
  for (const auto* key : {"command", "file_path", "pattern", "url", "description"}) {
    if (const auto value = text_at(input, key); !value.empty())
      return cat(text_at(block, "name"), ": ", shorten(value, 2000));
  }
  return text_at(block, "name");
}

class Reader final : public AgentReader {
 public:
  std::string feed(std::string_view bytes) override {
    std::string readable;
    lines_.feed(bytes);
    while (const auto line = lines_.next()) {
      const auto event = parse_json(*line);
      readable += event ? take(*event) : *line + '\n';
    }
    return readable;
  }

  [[nodiscard]] bool has_finished() const override { return has_finished_; }

  [[nodiscard]] Usage usage_so_far() const override { return seen_.usage; }

  Observation conclude(std::optional<int> exit_status) override {
    feed("\n");
    seen_.ending = Ending::failed;
    if (result_.is_null()) {
      // It could not even start: a bad option, or a broken installation.
      if (seen_.usage.agent_session.empty() && exit_status) seen_.ending = Ending::broken;
      seen_.detail = cat("claude ended with no result", exit_status ? cat(", exit ", *exit_status) : "");
      return seen_;
    }
    const auto reason = text_at(result_, "terminal_reason");
    const bool succeeded = member(result_, "is_error") == false && text_at(result_, "subtype") == "success";
    if (succeeded && has_finished_ && exit_status.value_or(0) == 0 && (reason.empty() || reason == "completed")) {
      seen_.ending = Ending::normal;
      seen_.final_message = keep_end(text_at(result_, "result"), longest_message);
    } else if (text_at(result_, "subtype") == "error_max_budget_usd") {
      seen_.ending = Ending::out_of_share;
      seen_.detail = "it used its share of the money";
    } else if (reason == "api_error") {
      classify_api_error();
    } else {
      seen_.detail = cat("claude stopped: ", reason.empty() ? text_at(result_, "subtype") : reason,
                         exit_status.value_or(0) == 0 ? "" : cat(", exit ", exit_status.value_or(0)));
    }
    return seen_;
  }

 private:
  std::string take(const Json& event) {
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
      take_allowance(member(member(limit, "unifiedWindows"), "seven_day"));
    }
    return "";
  }

  /// Several events give one response's usage, and only its last stream event has the output right. A result replaces
  /// these running figures.
  void count(const std::string& response, const Json& usage) {
    const Tokens now{count_at(usage, "input_tokens"), count_at(usage, "cache_read_input_tokens"),
                     count_at(usage, "cache_creation_input_tokens"), count_at(usage, "output_tokens")};
    auto& before = responses_[response];
    Tokens more{};
    for (std::size_t kind = 0; kind < now.size(); ++kind) {
      more.at(kind) = std::max<std::int64_t>(now.at(kind) - before.at(kind), 0);
      before.at(kind) += more.at(kind);
    }
    seen_.usage.unpriced_weight += add_tokens(more, seen_.usage);
  }

  void take_allowance(const Json& week) {
    if (!member(week, "utilization").is_number()) return;
    auto& readings = seen_.usage.allowance;
    readings.resize(std::min<std::size_t>(readings.size(), 1));
    readings.push_back(
        {std::clamp(number_at(week, "utilization"), 0.0, 10.0) * 100, time_from_seconds(number_at(week, "resetsAt"))});
  }

  std::string take_system(const Json& event) {
    const auto subtype = text_at(event, "subtype");
    if (subtype == "init") {
      seen_.usage.agent_session = text_at(event, "session_id");
      seen_.usage.model = text_at(event, "model");
      return cat("[", seen_.usage.model, ", session ", seen_.usage.agent_session, "]\n");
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
      if (text_at(block, "type") == "tool_use") readable += cat("> ", describe_tool_call(block), '\n');
    }
    return readable;
  }

  static std::string take_tool_results(const Json& event) {
    std::string readable;
    for (const auto& block : member(member(event, "message"), "content")) {
      const auto output = text_at(block, "content");
      if (!output.empty()) readable += cat("  ", replace_all(trim(keep_end(output, 2000)), "\n", "\n  "), '\n');
    }
    return readable;
  }

  /// Its totals are cumulative, so the last result holds them all.
  void take_result(const Json& event) {
    result_ = event;
    has_finished_ = true;
    auto& usage = seen_.usage;
    usage.cost_usd = std::clamp(number_at(event, "total_cost_usd"), 0.0, 1e6);
    usage.input_tokens = usage.output_tokens = 0;
    usage.weight = usage.unpriced_weight = 0;
    for (const auto& model : member(event, "modelUsage")) {
      add_tokens({count_at(model, "inputTokens"), count_at(model, "cacheReadInputTokens"),
                  count_at(model, "cacheCreationInputTokens"), count_at(model, "outputTokens")},
                 usage);
    }
  }

  void classify_api_error() {
    const auto status = count_at(result_, "api_error_status");
    const auto unavailable = [&](std::string cause) {
      seen_.ending = Ending::provider_unavailable;
      seen_.detail = std::move(cause);
    };
    seen_.needs_owner = api_error_ == "billing_error" || api_error_ == "authentication_failed" || status == 401;
    if (text_at(result_, "api_error") == "usage_limit_reached") return unavailable("Claude's usage limit is reached");
    if (api_error_ == "billing_error") return unavailable("the Claude account has no credit");
    if (api_error_ == "authentication_failed" || status == 401) {
      return unavailable("Claude refused the login or key; run `claude` to log in, then afkctl resume");
    }
    if (status == 429) return unavailable("Claude's rate limit is reached");
    if (status >= 500) return unavailable(cat("Claude is overloaded or down (", status, ')'));
    if (status == 0 && api_error_ == "server_error") return unavailable("Claude cannot be reached");
    seen_.detail = cat("Claude refused the request: ", one_line(text_at(result_, "result")));
  }

  LineBuffer lines_{longest_event};
  Observation seen_;
  Json result_;
  bool has_finished_ = false;
  std::string api_error_;
  std::map<std::string, Tokens> responses_;
};

AgentHome home(const Variables& caller) {
  const auto chosen = value_of(caller, "CLAUDE_CONFIG_DIR");
  const auto user_home = value_of(caller, "HOME");
  return {.folder = chosen.empty() ? user_home + "/.claude" : chosen,
          .shared = {"CLAUDE.md", "settings.json", "agents", "commands", "hooks", "plugins", "rules", "skills"},
          .login = ".credentials.json",
          .transcripts = "projects",
          .profile = (chosen.empty() ? user_home : chosen) + "/.claude.json"};
}

Json tokens_in(std::string_view login) { return member(parse_json(login).value_or(Json()), "claudeAiOauth"); }

AgentAccess access(const Variables& caller, const Strings& pass_env, std::string_view login) {
  // What ties a process to the conversation that started it, which an attempt is not part of.
  const Strings never{"CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SSE_PORT", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_TMPDIR"};
  AgentAccess access;
  auto& environment = access.environment;
  for (const auto& [name, value] : caller) {
    const bool is_its_own = name.starts_with("ANTHROPIC_") || name.starts_with("CLAUDE_") ||
                            name.starts_with("DISABLE_") || name == "API_TIMEOUT_MS";
    if (is_its_own && !value.empty() && std::ranges::count(never, name) == 0) environment[name] = value;
  }
  environment["IS_SANDBOX"] = "1";  // Without it, it will not skip permission prompts as root.
  environment["DISABLE_AUTOUPDATER"] = "1";

  const bool has_subscription = environment.contains("CLAUDE_CODE_OAUTH_TOKEN") || tokens_in(login).is_object();
  // The program prefers a key, which would bill a subscriber by the token without a word.
  const bool withholds_key = has_subscription && std::ranges::count(pass_env, "ANTHROPIC_API_KEY") == 0 &&
                             environment.erase("ANTHROPIC_API_KEY") > 0;
  if (environment.contains("ANTHROPIC_API_KEY") || environment.contains("ANTHROPIC_AUTH_TOKEN")) {
    access.billing = "an API key, paid by the token";
  } else if (has_subscription) {
    access.is_subscription = true;
    access.billing = withholds_key ? "your subscription; ANTHROPIC_API_KEY is withheld unless PASS_ENV names it"
                                   : "your subscription";
  } else {
    access.billing = "no login or key was found, so it depends on Claude Code's own settings";
  }
  return access;
}

/// The rest lists the user's projects, prompts and MCP servers with their secrets.
std::string trim_profile(std::string_view text) {
  const auto profile = parse_json(text).value_or(Json());
  auto kept = Json::object();
  for (const auto* key : {"oauthAccount", "primaryApiKey", "userID", "hasCompletedOnboarding"}) {
    if (profile.contains(key)) kept[key] = profile[key];
  }
  return dump(kept);
}

std::optional<std::string> refresh_login(std::string_view current, std::string_view other) {
  const auto ours = tokens_in(current);
  const auto theirs = tokens_in(other);
  if (!ours.is_object() || number_at(theirs, "expiresAt") <= number_at(ours, "expiresAt")) return std::nullopt;
  auto login = parse_json(current).value_or(Json());
  for (const auto* key : {"accessToken", "refreshToken"}) {
    if (text_at(theirs, key).empty()) return std::nullopt;
    login["claudeAiOauth"][key] = theirs[key];
  }
  login["claudeAiOauth"]["expiresAt"] = theirs["expiresAt"];
  return dump(login);
}

}  // namespace

const Agent& claude_code() {
  static const Agent agent{
      .name = "claude",
      .how_to_install = "Install it with: npm install -g @anthropic-ai/claude-code   Or set AGENT_CMD in .afk.env.",
      .is_metered = true,
      .command_line = command_line,
      .make_reader = []() -> std::unique_ptr<AgentReader> { return std::make_unique<Reader>(); },
      .home = home,
      .access = access,
      .trim_profile = trim_profile,
      .refresh_login = refresh_login,
      .login_secrets =
          [](std::string_view login) {
            return Strings{text_at(tokens_in(login), "accessToken"), text_at(tokens_in(login), "refreshToken")};
          },
  };
  return agent;
}

}  // namespace afk
