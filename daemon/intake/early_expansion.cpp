#include "intake/early_expansion.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <vector>

#include "common/error.hpp"
#include "intake/settings.hpp"

namespace afk {
namespace {

struct CommandSetting {
  std::string key;
  /// With a % for each part that bash leaves alone, and for each harmless substitution.
  std::string value;
  std::size_t lines_above = 0;

  [[nodiscard]] bool is_gate() const { return key.ends_with("VERIFY_CMD") || key == "ADVISORY_CMD"; }
};

/// Takes the rest of a word of shell, or of a ${KEY:=default}.
std::string take_expanded_part(re2::StringPiece& rest, bool in_double_quotes, bool is_default) {
  static const std::string fact = R"(\s*(?:nproc|getconf|sysctl|uname|arch|hostname|whoami|id|which|command -v|)"
                                  R"(brew --prefix|go env GO(?:PATH|ROOT|BIN)|echo \d+)\b[^()`$;|&]*)";
  static const std::string facts = cat(fact, R"((?:\|\|)", fact, ")*");
  static const RE2 harmless(cat(R"((?s)\\.|\$\()", facts, R"(\)|`)", facts, "`"));
  static const RE2 single_quoted("'[^']*'");
  static const RE2 literal_document(R"(\$\(\s*cat\s*<<-?\s*['"\\])");
  std::string value;
  bool is_quoted_around = in_double_quotes;
  int braces = is_default ? 1 : 0;
  while (!rest.empty() && !RE2::Consume(&rest, literal_document)) {
    if (RE2::Consume(&rest, harmless) || (!in_double_quotes && RE2::Consume(&rest, single_quoted))) {
      value += '%';
      continue;
    }
    const char letter = rest[0];
    rest.remove_prefix(1);
    if (letter == '{' && value.ends_with('$')) ++braces;
    if (letter == '}' && braces > 0 && --braces == 0 && is_default) break;
    if (braces == 0 && !in_double_quotes && std::string_view(" \t\n;").contains(letter)) break;
    // In "${A:-"b"}", the inner quotes end no quoting.
    if (braces == 0) is_quoted_around = in_double_quotes;
    if (letter == '"' && (braces == 0 || !is_quoted_around)) in_double_quotes = !in_double_quotes;
    if (letter != '"') value += letter;
  }
  return value;
}

std::vector<CommandSetting> command_settings_in(std::string_view text) {
  static const RE2 comment_or_key(R"((?m)(?:^|[ \t])#.*|("?)(\$\{)?\b([A-Z_]+_CMD)[:+]?=)");
  std::vector<CommandSetting> found;
  re2::StringPiece rest(text);
  const auto* counted = text.data();
  std::size_t lines = 0;
  for (std::string quote, brace, key; RE2::FindAndConsume(&rest, comment_or_key, &quote, &brace, &key);) {
    if (!holds(setting_names(), key)) continue;
    lines += static_cast<std::size_t>(std::count(counted, rest.data(), '\n'));
    counted = rest.data();
    auto value = take_expanded_part(rest, !quote.empty(), !brace.empty());
    found.push_back({key, std::move(value), lines});
  }
  return found;
}

/// A variable that gets its value only when the command runs.
std::string variable_filled_too_soon(std::string command) {
  static const RE2 substitution(R"(\$\([^()]*\))");
  static const RE2 variable(R"(\$\{?(\?|[A-Za-z_]\w*))");
  static const RE2 of_the_run(R"(\?|PIPESTATUS|AFK_(?:TASK|TICKET|STAGE|ATTEMPT|WORKTREE|MESSAGE|SESSION|PROJECT))");
  static const RE2 assigned(R"(\bfor (\w+) in |\b(\w+)=([^\s;]*)\s*(?:;|&&|\n))");
  RE2::GlobalReplace(&command, substitution, "%");
  // For each variable, how much of the command is left after it is first assigned. CC=$CC changes nothing.
  std::map<std::string, std::size_t> own;
  re2::StringPiece rest(command);
  for (std::string looped, plain, value; RE2::FindAndConsume(&rest, assigned, &looped, &plain, &value);) {
    if (!value.contains('$') || split(value, "${}'%") != Strings{plain}) own.emplace(looped + plain, rest.size());
  }
  rest = command;
  for (std::string name; RE2::FindAndConsume(&rest, variable, &name);) {
    if (RE2::FullMatch(name, of_the_run) || (own.contains(name) && rest.size() < own.at(name))) return name;
  }
  return "";
}

}  // namespace

void refuse_early_expansion(std::string_view file, std::string_view text, std::size_t line) {
  static const RE2 substitution(R"(`|\$\((?:[^(]|$))");
  for (const auto& setting : command_settings_in(text)) {
    const auto origin = cat(file, ':', line + setting.lines_above);
    if (const auto name = variable_filled_too_soon(setting.value); !name.empty())
      refuse(origin, ": in double quotes, $", name,
             " is filled in now and not when the command runs. Use single quotes, or write \\$", name, '.');
    if (setting.is_gate() && RE2::PartialMatch(setting.value, substitution))
      refuse(origin, ": the $(...) or `...` in ", setting.key,
             " runs once, now, in your checkout, and would never see an agent's work. Use single quotes.");
  }
}

Strings variables_in_gates(std::string_view text) {
  static const RE2 variable(R"(\$([A-Za-z_]\w*)|\$\{([A-Za-z_]\w*)\}|\$\{\w+:?\+[^}]*\})");
  Strings names;
  for (const auto& setting : command_settings_in(text)) {
    re2::StringPiece rest(setting.value);
    for (std::string bare, braced; setting.is_gate() && RE2::FindAndConsume(&rest, variable, &bare, &braced);) {
      if (const auto name = bare + braced; !name.empty() && !holds(names, name)) names.push_back(name);
    }
  }
  return names;
}

}  // namespace afk
