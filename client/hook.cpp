#include "client/hook.hpp"

#include "common/error.hpp"

namespace afk {
namespace {

constexpr std::size_t longest_command = std::size_t{512} << 10U;

std::string command_in(const Json& input) {
  const auto& command = member(input, "command");
  if (!command.is_array()) return text_at(input, "command");
  Strings words;
  for (const auto& word : command) words.push_back(shell_quote(word.is_string() ? word.get<std::string>() : ""));
  return join(words, " ");
}

}  // namespace

Json hook_params(std::string_view input) {
  const auto event = parse_json(input).value_or(Json());
  if (text_at(event, "session_id").empty())
    fail("hook expects an agent's JSON on standard input. See: afkctl agent-setup --help");
  auto params = Json::object();
  const auto pass = [&](const char* name, std::string text) {
    std::erase(text, '\0');
    if (!text.empty()) params[name] = std::move(text);
  };
  pass("conversation", shorten(text_at(event, "session_id"), 200));
  pass("event", text_at(event, "hook_event_name"));
  pass("path", text_at(event, "cwd"));
  pass("tool", text_at(event, "tool_name"));
  pass("command", shorten(command_in(member(event, "tool_input")), longest_command));
  pass("prompt", shorten(text_at(event, "prompt"), 100));
  if (event.contains("turn_id")) {
    params["codex"] = true;
    pass("transcript", text_at(event, "transcript_path"));
  }
  if (const auto& week = member(member(event, "rate_limits"), "seven_day");
      member(week, "used_percentage").is_number()) {
    params["weekly"] = week["used_percentage"];
    params["resets"] = number_at(week, "resets_at");
  }
  return params;
}

}  // namespace afk
