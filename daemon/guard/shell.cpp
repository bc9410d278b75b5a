#include "guard/shell.hpp"

#include <algorithm>
#include <span>
#include <unordered_set>
#include <utility>

#include "common/shell_tokens.hpp"

namespace afk {
namespace {

bool is_assignment(std::string_view word) {
  const auto end = word.find('=');
  return end != 0 && end != std::string_view::npos &&
         word.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789") == end;
}

/// A keyword, an assignment, a wrapper, or what belongs to a wrapper.
bool precedes_a_program(std::string_view word) {
  static const std::unordered_set<std::string_view> preambles{
      "if",   "then", "else", "elif", "fi",   "do",    "done",    "while",   "until", "{",      "}",     "!",
      "time", "sudo", "env",  "exec", "nice", "nohup", "command", "timeout", "xargs", "setsid", "stdbuf"};
  static const Strings signals{"KILL", "TERM", "INT"};
  return preambles.contains(name_in(word)) || is_assignment(word) ||
         word.substr(0, 1).find_first_of("-0123456789") == 0 || holds(signals, word);
}

void add_commands(ShellScript& script, std::span<ShellToken> tokens, int depth);

void add_script(ShellScript& script, std::string_view text, int depth) {
  auto tokens = shell_tokens(text, depth);
  add_commands(script, tokens, depth);
}

void add_command(ShellScript& script, Strings words, int depth) {
  static const Strings shells{"sh", "bash", "zsh", "dash"};
  words.erase(words.begin(), std::ranges::find_if_not(words, precedes_a_program));
  if (words.empty()) return;
  words[0].erase(0, words[0].size() - name_in(words[0]).size());
  const auto gives_script = [](const std::string& word) { return word.starts_with('-') && word.ends_with('c'); };
  if (words[0] == "eval") {
    add_script(script, join({words.begin() + 1, words.end()}, " "), depth + 1);
  } else if (const auto flag = std::ranges::find_if(words, gives_script);
             holds(shells, words[0]) && words.end() - flag > 1) {
    add_script(script, flag[1], depth + 1);
  } else {
    script.commands.push_back(std::move(words));
  }
}

void add_commands(ShellScript& script, std::span<ShellToken> tokens, int depth) {
  using enum ShellToken::Kind;
  Strings words;
  for (auto& token : tokens) {
    if (!token.inner.empty()) add_commands(script, token.inner, depth + 1);
    if (token.kind == word) words.push_back(std::move(token.value));
    if (token.kind == separator) add_command(script, std::exchange(words, {}), depth);
    if (token.kind == redirection_into_a_file) script.writes_files = true;
  }
  add_command(script, std::move(words), depth);
}

}  // namespace

ShellScript read_shell(std::string_view text) {
  ShellScript script;
  add_script(script, text, 0);
  return script;
}

}  // namespace afk
