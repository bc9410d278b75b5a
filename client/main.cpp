#include <unistd.h>

#include <csignal>

#include "client/arguments.hpp"
#include "client/conversation.hpp"
#include "client/help.hpp"
#include "client/hook.hpp"
#include "client/mcp.hpp"
#include "client/service.hpp"
#include "client/ship.hpp"
#include "common/error.hpp"
#include "common/file.hpp"
#include "proto/message.hpp"

namespace afk {
namespace {

int show(std::string_view text) { return write_all(STDOUT_FILENO, text) ? 0 : 1; }

int serve_hook(const Method& method) {
  const auto code = capture([&] { return converse(method, hook_params(read_all(STDIN_FILENO))); });
  // Never exit 2: an agent would take it for a refusal, and every conversation would lose its tools.
  if (!code) fail(code.error().what());
  return *code;
}

/// Not an argument, which other users could read.
std::string ask_for_token() {
  if (isatty(STDIN_FILENO) == 0) return read_all(STDIN_FILENO, 4096);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): one thread
  const auto* token = getpass("The bot's token, from @BotFather (Enter keeps the one in your settings): ");
  return token == nullptr ? "" : token;
}

int obey(Strings words) {
  if (words.empty()) refuse("a command is missing.\n\n", trim(general_help()));
  const auto command = words.front();
  words.erase(words.begin());
  if (command == "--version") return show(cat("afkctl ", version(), '\n'));
  if (command == "--help" || command == "-h" || command == "help") {
    return show(words.empty() ? general_help() : help_for(method_named(words.front())));
  }
  const auto& method = method_named(command);
  auto params = parse_arguments(method, words);
  if (params.contains("help")) return show(help_for(method));
  if (command == "hook") return serve_hook(method);
  if (command == "service") return manage_service(params);
  if (command == "mcp") {
    serve_mcp(params.value("path", "."));
    return 0;
  }
  if (command == "telegram" && params["action"] == "setup") params["token"] = ask_for_token();
  if (command == "ship") return ask_to_ship(std::move(params));
  if (is_true(params, "ship") && !is_true(params, "json") && !is_true(params, "detach") &&
      !is_true(params, "dry-run")) {
    const int code = converse(method, params);
    return code != 0 ? code : ask_to_ship({{"path", params.value("path", ".")}, {"unless-asked", true}});
  }
  return converse(method, std::move(params));
}

}  // namespace
}  // namespace afk

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only running out of memory escapes
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  const auto code = afk::capture([&] { return afk::obey({argv + 1, argv + argc}); });
  if (code) return *code;
  std::ignore = afk::write_all(STDERR_FILENO, afk::cat("afkctl: ", afk::printable(code.error().what()), '\n'));
  return static_cast<int>(code.error().code());
}
