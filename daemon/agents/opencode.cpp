// opencode's run mode. It has no closing event: a run has ended well when its last step says "stop" and it exits 0.

#include <algorithm>
#include <map>

#include "agents/access.hpp"
#include "agents/event_reader.hpp"

namespace afk {
namespace {

Strings opencode_command_line(const AgentOptions& options) {
  // With no title it would pay a model for one, and not report that.
  Strings words{"opencode", "run",  "--format",     "json",        "--auto", "--pure",
                "--title",  "afkd", "--print-logs", "--log-level", "ERROR"};
  add_option(words, "-m", options.model);
  add_option(words, "--variant", options.effort);
  add_option(words, "--session", options.session);
  return words;
}

void set_opencode_variables(const AgentOptions& options, const std::string& transcripts, Variables& environment) {
  if (!transcripts.empty()) environment["OPENCODE_DB"] = transcripts + "/opencode.db";
  if (!options.is_capped) return;
  // Its events leave out what sub-agents use.
  auto permission = json_in(value_of(environment, "OPENCODE_PERMISSION"));
  if (!permission.is_object()) permission = Json::object();
  permission["task"] = "deny";
  environment["OPENCODE_PERMISSION"] = dump(permission);
}

std::optional<Trouble> opencode_trouble(const Json& error) {
  const auto& data = member(error, "data");
  const auto message = text_at(data, "message");
  if (text_at(error, "name") == "ProviderAuthError" || mentions(message, {"token refresh failed"}))
    return Trouble::login;
  if (text_at(error, "name") != "APIError") return std::nullopt;
  if (mentions(message + text_at(data, "responseBody"),
               {"credit balance", "insufficient_quota", "insufficient balance"}))
    return Trouble::no_credit;
  const auto status = count_at(data, "statusCode");
  return status == 0 ? Trouble::unreachable : trouble_of_status(status);
}

class OpencodeReader final : public EventReader {
 public:
  explicit OpencodeReader(AgentOptions options)
      : EventReader(opencode(), "opencode's provider"), options_(std::move(options)) {
    seen_.usage.model = options_.model;
  }

  /// It sits out a provider's retry-after in silence, even one of hours. Only its log shows that.
  void overhear(std::string_view bytes) override {
    constexpr std::string_view cause = " error.error=";
    log_.feed(bytes);
    while (const auto line = log_.next()) {
      if (!line->starts_with("timestamp=")) continue;
      if (line->contains(" message=failed ")) note_failure(*line);
      if (!line->contains(R"( message="stream error" )") || !line->contains(" small=false ") ||
          line->contains(" mode=subagent "))
        continue;
      const auto at = line->find(cause);
      waits_after_ = at == std::string::npos ? *line : line->substr(at + cause.size());
      has_finished_ = true;
    }
  }

 private:
  /// Its event for this says only "Unexpected server error".
  void note_failure(std::string_view line) {
    constexpr std::string_view cause = " error=\"";
    if (!line.contains(cause)) return;
    line.remove_prefix(line.find(cause) + cause.size());
    logged_failure_ = one_line(line.substr(0, line.find("\" ")), 300);
  }

  std::string take(const Json& event) override {
    const auto type = text_at(event, "type");
    const auto& part = member(event, "part");
    auto readable = note_session(text_at(event, "sessionID"));
    if (type == "step_start") {
      has_stepped_ = true;
      has_finished_ = false;
      error_ = nullptr;
      for (auto* text : {&message_, &reason_, &waits_after_}) text->clear();
    } else if (type == "text") {
      message_ = text_at(part, "text");
      readable += message_ + '\n';
    } else if (type == "tool_use") {
      const auto& state = member(part, "state");
      readable += describe_call(text_at(part, "tool"), member(state, "input"));
      readable += describe_output(text_at(state, "output") + text_at(state, "error"));
    } else if (type == "step_finish") {
      take_step(part);
    } else if (type == "error") {
      take_error(event);
      readable += cat('[', error_message(), "]\n");
    }
    return readable;
  }

  void take_step(const Json& part) {
    reason_ = text_at(part, "reason");
    const auto& used = member(part, "tokens");
    const auto& cache = member(used, "cache");
    charge_tokens({count_at(used, "input"), count_at(cache, "read"), count_at(cache, "write"),
                   count_at(used, "output") + count_at(used, "reasoning")},
                  options_.model, dollars_at(part, "cost"), options_, seen_.usage);
  }

  void take_error(const Json& event) {
    error_ = member(event, "error");
    const auto wait = parse_decimal(text_at(member(member(error_, "data"), "responseHeaders"), "retry-after"));
    if (wait) seen_.retry_at = time_from_seconds(number_at(event, "timestamp") / 1000 + *wait);
  }

  [[nodiscard]] std::string error_message() const {
    const auto message = text_at(member(error_, "data"), "message");
    return message.empty() ? text_at(error_, "name") : message;
  }

  void judge(std::optional<int> exit_status) override {
    if (!error_.is_null()) {
      const auto trouble = opencode_trouble(error_);
      if (trouble || text_at(error_, "name") == "APIError") return request_failed(trouble, error_message());
      // A model that it does not know, or has no key for.
      if (!has_stepped_) seen_.ending = Ending::broken;
      return stopped(has_stepped_ || logged_failure_.empty() ? error_message() : logged_failure_, exit_status);
    }
    if (reason_ == "stop" && exit_status == 0) return succeed(message_);
    if (!waits_after_.empty() && !exit_status) {
      return request_failed(mentions(waits_after_, {"limit", "quota"}) ? Trouble::rate_limit : Trouble::overload,
                            waits_after_);
    }
    reason_.empty() ? ended_without_result(exit_status)
                    : stopped(cat("its last step ended with ", reason_), exit_status);
  }

  AgentOptions options_;
  LineBuffer log_{longest_event};
  Json error_;
  std::string message_;
  std::string reason_;
  std::string waits_after_;
  std::string logged_failure_;
  bool has_stepped_ = false;
};

AgentHome opencode_home(const Variables& caller) {
  AgentHome home{.folder = folder_named(caller, "XDG_DATA_HOME", "/.local/share") + "/opencode",
                 .shared = {folder_named(caller, "XDG_CACHE_HOME", "/.cache") + "/opencode/models.json"},
                 .login = "auth.json",
                 .transcripts = "transcripts"};
  // One by one, because it writes beside them.
  const auto settings = folder_named(caller, "XDG_CONFIG_HOME", "/.config") + "/opencode/";
  for (const auto* name : {"opencode.json", "opencode.jsonc", "config.json", "AGENTS.md", "agent", "agents", "command",
                           "commands", "skill", "skills"})
    home.shared.push_back(settings + name);
  if (const auto file = value_of(caller, "OPENCODE_CONFIG"); file.starts_with('/')) home.shared.push_back(file);
  return home;
}

/// It serves many providers, and gets the keys only of those whose models it is to run.
AgentAccess opencode_access(const Credentials& credentials) {
  const auto logins = json_in(credentials.login);
  Strings providers;
  for (const auto& model : credentials.models) {
    if (model.contains('/')) providers.push_back(model.substr(0, model.find('/')));
  }
  if (providers.empty() && logins.is_object()) {
    for (const auto& login : logins.items()) providers.push_back(login.key());
  }
  if (providers.empty()) providers = {"anthropic", "openai", "google", "openrouter", "opencode"};

  AgentAccess access{
      variables_named(credentials.caller, {"OPENCODE_*", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"})};
  access.environment["OPENCODE_DISABLE_AUTOUPDATE"] = "1";
  Strings billing;
  for (const auto& provider : providers) {
    const auto prefix = upper(replace_all(provider, "-", "_"));
    Strings keys{prefix + "_API_KEY"};
    if (provider == "google") keys = {"GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY"};
    auto environment = variables_named(credentials.caller, keys);
    environment.merge(variables_named(credentials.caller, {prefix + "_BASE_URL"}));
    const auto type = text_at(member(logins, provider), "type");
    const auto login = type == "oauth" ? Payment::subscription : Payment::by_token;
    auto own = choose_billing(std::move(environment), keys, type.empty() ? Payment::unknown : login, credentials);
    access.environment.merge(own.environment);
    if (own.payment == Payment::unknown) continue;
    access.payment = own.payment;
    if (const auto line = cat(provider, " through ", own.billing); !holds(billing, line)) billing.push_back(line);
  }
  access.billing =
      billing.empty() ? choose_billing({}, {}, Payment::unknown, credentials).billing : join(billing, ", ");
  return access;
}

Strings opencode_secrets(std::string_view login) {
  Strings secrets;
  for (const auto& provider : json_in(login)) {
    for (const auto* key : {"key", "token", "access", "refresh"}) secrets.push_back(text_at(provider, key));
  }
  return secrets;
}

std::optional<std::string> refresh_opencode_login(std::string_view current, std::string_view other) {
  auto ours = json_in(current);
  const auto theirs = json_in(other);
  if (!ours.is_object()) return std::nullopt;
  bool is_refreshed = false;
  for (auto login = ours.begin(); login != ours.end(); ++login) {
    if (text_at(*login, "type") == "oauth" &&
        take_newer_tokens(*login, member(theirs, login.key()), {"access", "refresh"}, "expires"))
      is_refreshed = true;
  }
  return is_refreshed ? std::optional(dump(ours, 2)) : std::nullopt;
}

std::optional<Time> opencode_expiry(std::string_view login) {
  std::optional<Time> first;
  for (const auto& provider : json_in(login)) {
    // 0 stands for never.
    if (const auto expiry = expiry_at(provider, "expires"); expiry > Time{})
      first = std::min(first.value_or(*expiry), *expiry);
  }
  return first;
}

}  // namespace

const Agent& opencode() {
  static const Agent agent{
      .name = "opencode",
      .how_to_install = "Install it with: npm install -g opencode-ai",
      .how_to_log_in = "opencode auth login",
      .counts_tokens = true,
      .names_cost = true,
      .takes_effort = true,
      .command_line = opencode_command_line,
      .make_reader = [](const AgentOptions& options) -> std::unique_ptr<AgentReader> {
        return std::make_unique<OpencodeReader>(options);
      },
      .set_variables = set_opencode_variables,
      .home = opencode_home,
      .access = opencode_access,
      .login_secrets = opencode_secrets,
      .refresh_login = refresh_opencode_login,
      .login_expiry = opencode_expiry,
  };
  return agent;
}

}  // namespace afk
