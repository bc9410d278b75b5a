// Gemini CLI with its events as JSON lines. They give no usage until the end, so that comes from its chat file.

#include <algorithm>
#include <map>

#include "agents/access.hpp"
#include "agents/event_reader.hpp"

namespace afk {
namespace {

constexpr int gemini_is_not_logged_in = 41;

Strings gemini_command_line(const AgentOptions& options) {
  // No server has the name that is allowed here, so none starts.
  Strings words{
      "gemini",   "-o", "stream-json", "--approval-mode", "yolo", "--skip-trust", "--allowed-mcp-server-names",
      "afkd-none"};
  add_option(words, "-m", options.model);
  add_option(words, "--resume", options.session);
  return words;
}

/// Thoughts are paid for as output, and only the total holds them.
Tokens gemini_tokens(std::int64_t input, std::int64_t cached, std::int64_t output, std::int64_t total) {
  return apart_from_cache(input, cached, 0, std::max(output, total - input));
}

std::optional<Trouble> gemini_trouble(std::string_view message, int exit_status) {
  if (exit_status == gemini_is_not_logged_in || mentions(message, {"api key not valid", "api key expired"}))
    return Trouble::login;
  if (mentions(message, {"daily quota", "quota will reset", "usage limit"})) return Trouble::usage_limit;
  // It exits with the HTTP status, of which a process keeps the low byte.
  for (const int status : {401, 402, 408, 429, 500, 502, 503, 504}) {
    if (exit_status == status % 256) return trouble_of_status(status);
  }
  return mentions(message, {"fetch failed"}) ? std::optional(Trouble::unreachable) : std::nullopt;
}

class GeminiReader final : public EventReader {
 public:
  explicit GeminiReader(AgentOptions options) : EventReader(gemini_cli(), "Gemini"), options_(std::move(options)) {}

  /// A response is written again whenever one of its tool calls moves on.
  void read_transcript(std::string_view line, bool is_past) override {
    const auto record = json_in(line);
    const auto& used = member(record, "tokens");
    if (text_at(record, "type") != "gemini" || !used.is_object()) return;
    const auto more =
        raise_to(responses_[text_at(record, "id")], gemini_tokens(count_at(used, "input"), count_at(used, "cached"),
                                                                  count_at(used, "output"), count_at(used, "total")));
    if (is_past) return;
    const auto& model = seen_.usage.model = text_at(record, "model");
    add_to(written_down_[model], more);
    count(model, written_down_[model]);
  }

 private:
  std::string take(const Json& event) override {
    const auto type = text_at(event, "type");
    if (type == "init") {
      seen_.usage.model = text_at(event, "model");
      return note_session(text_at(event, "session_id"));
    }
    if (type == "message" && text_at(event, "role") == "assistant") {
      complaint_.clear();
      message_ += text_at(event, "content");
      if (message_.size() > longest_event) message_ = keep_end(message_, longest_event / 2);
      return text_at(event, "content");
    }
    if (type == "tool_use") {
      complaint_.clear();
      return cat(std::exchange(message_, "").empty() ? "" : "\n",
                 describe_call(text_at(event, "tool_name"), member(event, "parameters")));
    }
    if (type == "tool_result") return describe_output(text_at(event, "output"));
    if (type == "error") return take_complaint(event);
    if (type == "result") take_result(event);
    return type == "result" ? "\n" : "";
  }

  /// When it gives up on a loop or a limit of turns, it says so here, and its result is still "success".
  std::string take_complaint(const Json& event) {
    const auto message = text_at(event, "message");
    if (text_at(event, "severity") == "error" || mentions(message, {"loop detected"})) complaint_ = message;
    return cat('[', message, "]\n");
  }

  void take_result(const Json& event) {
    result_ = event;
    has_finished_ = true;
    const auto& models = member(member(event, "stats"), "models");
    if (!models.is_object()) return;
    for (const auto& [model, used] : models.items()) {
      count(model, gemini_tokens(count_at(used, "input_tokens"), count_at(used, "cached"),
                                 count_at(used, "output_tokens"), count_at(used, "total_tokens")));
    }
  }

  void count(const std::string& model, const Tokens& total) {
    charge_tokens(raise_to(charged_[model], total), model, 0, options_, seen_.usage);
  }

  void judge(std::optional<int> exit_status) override {
    const auto message = text_at(member(result_, "error"), "message");
    if (text_at(result_, "status") == "success") {
      if (complaint_.empty() && exit_status.value_or(0) == 0) return succeed(message_);
      return stopped(complaint_.empty() ? "after its result" : complaint_, exit_status);
    }
    if (const auto trouble = gemini_trouble(message, exit_status.value_or(0))) return request_failed(trouble, message);
    has_finished_ ? stopped(message.empty() ? complaint_ : message, exit_status) : ended_without_result(exit_status);
  }

  AgentOptions options_;
  Json result_;
  std::string message_;
  std::string complaint_;
  std::map<std::string, Tokens> responses_;
  /// By model.
  std::map<std::string, Tokens> written_down_;
  std::map<std::string, Tokens> charged_;
};

AgentAccess gemini_access(const Credentials& credentials) {
  auto environment =
      variables_named(credentials.caller, {"GEMINI_*", "GOOGLE_GEMINI_*", "GOOGLE_GENAI_*", "GOOGLE_VERTEX_*",
                                           "GOOGLE_API_KEY", "GOOGLE_CLOUD_PROJECT*", "GOOGLE_CLOUD_LOCATION"});
  // What ties a process to the conversation or the editor that started it.
  std::erase_if(environment, [](const auto& variable) {
    return variable.first == "GEMINI_CLI" || variable.first.starts_with("GEMINI_CLI_IDE_");
  });
  environment["GEMINI_SANDBOX"] = "false";  // Its own needs a container engine.
  const bool has_login = !text_at(json_in(credentials.login), "refresh_token").empty();
  return choose_billing(std::move(environment), {"GEMINI_API_KEY", "GOOGLE_API_KEY"},
                        has_login ? Payment::subscription : Payment::unknown, credentials);
}

std::string gemini_mark(const std::string& session) { return session.substr(0, 8); }

}  // namespace

const Agent& gemini_cli() {
  static const Agent agent{
      .name = "gemini",
      .how_to_install = "Install it with: npm install -g @google/gemini-cli",
      .how_to_log_in = "gemini",
      .counts_tokens = true,
      .command_line = gemini_command_line,
      .make_reader = [](const AgentOptions& options) -> std::unique_ptr<AgentReader> {
        return std::make_unique<GeminiReader>(options);
      },
      .transcript_mark = gemini_mark,
      .reopen =
          [](const std::string& session, const std::string& transcripts) {
            return cat("gemini --session-file ",
                       transcripts.empty() ? R"("${GEMINI_CLI_HOME:-$HOME}"/.gemini/tmp)" : transcripts,
                       "/*/chats/session-*-", gemini_mark(session), ".jsonl");
          },
      .home =
          [](const Variables& caller) {
            return AgentHome{
                .folder = folder_named(caller, "GEMINI_CLI_HOME", "") + "/.gemini",
                .shared = {"settings.json", "GEMINI.md", ".env", "gemini-credentials.json", "google_accounts.json",
                           "agents", "commands", "policies", "skills", value_of(caller, "HOME") + "/.agents/skills"},
                .login = "oauth_creds.json",
                .transcripts = "tmp"};
          },
      .access = gemini_access,
      .login_secrets =
          [](std::string_view login) {
            const auto file = json_in(login);
            return Strings{text_at(file, "access_token"), text_at(file, "refresh_token"), text_at(file, "id_token")};
          },
  };
  return agent;
}

}  // namespace afk
