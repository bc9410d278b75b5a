#include "intake/early_expansion.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "common/error.hpp"
#include "intake/settings.hpp"

namespace afk {
namespace {

using Harm = ExpansionTrace::Harm;
using Slips = ExpansionTrace::Slips;

constexpr std::string_view command_ends = ";&|\n";

/// What bash expands in a word.
struct ShellWord {
  /// With a % for each part that bash leaves alone, and a ` for each substitution that is not harmless.
  std::string text;
  /// What is inside its substitutions and sums. Only what ends a command there is left as a separator.
  std::string inner;
};

/// Takes a here-document, and returns the part of it that bash expands.
std::optional<std::string_view> take_document(re2::StringPiece& rest, bool in_double_quotes) {
  static const RE2 start(R"((?:\$\(\s*cat\s*)?<<-?\s*(['"\\]?)(\w+).*\n?)");
  static const RE2 closing(R"re(\s*\w+\s*\)"?)re");
  const bool is_substituted = rest.starts_with("$(");
  std::string quote;
  std::string mark;
  if ((in_double_quotes && !is_substituted) || !RE2::Consume(&rest, start, &quote, &mark)) return {};
  const std::string_view all(rest.data(), rest.size());
  std::size_t end = 0;
  while (end < all.size() && trim(first_line(all.substr(end))) != mark)
    end = std::min(all.find('\n', end), all.size() - 1) + 1;
  rest = all.substr(end);
  if (is_substituted) RE2::Consume(&rest, closing);
  return all.substr(0, quote.empty() ? end : 0);
}

/// Takes the rest of a word of shell, or of a ${KEY:=default}.
ShellWord take_shell_word(re2::StringPiece& source, bool in_double_quotes, bool is_default) {
  static const std::string fact = R"(\s*(?:nproc|getconf|sysctl|uname|arch|hostname|whoami|id|which|command -v|)"
                                  R"(brew --prefix|go env GO(?:PATH|ROOT|BIN)|echo \d+)\b[^()`$;|&]*)";
  static const std::string facts = cat(fact, R"((?:\|\|)", fact, ")*");
  static const RE2 harmless(cat(R"((?s)\\.|<<<|\$\()", facts, R"(\)|`)", facts, "`"));
  static const RE2 single_quoted(R"(('[^']*'))");
  ShellWord word;
  re2::StringPiece document;
  auto* rest = &source;
  bool is_quoted_around = in_double_quotes;
  bool is_quoted_outside = false;
  bool in_backticks = false;
  int braces = is_default ? 1 : 0;
  int brackets = 0;
  while (!rest->empty()) {
    const bool is_inner = brackets > 0 || in_backticks;
    auto& out = is_inner ? word.inner : word.text;
    if (std::string quoted;
        RE2::Consume(rest, harmless) || (!in_double_quotes && RE2::Consume(rest, single_quoted, &quoted))) {
      out += quoted.contains(' ') ? "% %" : "%";
      continue;
    }
    if (const auto body = is_inner || rest == &document ? std::nullopt : take_document(source, in_double_quotes)) {
      rest = &(document = *body);
      in_double_quotes = true;
      continue;
    }
    const char letter = (*rest)[0];
    rest->remove_prefix(1);
    if (letter == '{' && out.ends_with('$')) ++braces;
    if (letter == '}' && braces > 0 && --braces == 0 && is_default) break;
    if (braces == 0 && !in_double_quotes && !is_inner && std::string_view(" \t\n;").contains(letter)) break;
    // In "${A:-"b"}", the inner quotes end no quoting.
    if (braces == 0) is_quoted_around = in_double_quotes;
    if (letter == '"' && (is_inner || rest != &document) && (braces == 0 || !is_quoted_around))
      in_double_quotes = !in_double_quotes;
    if (letter == '`') in_backticks = !in_backticks;
    if (letter == '(' && brackets > 0) ++brackets;
    if (letter == ')' && brackets > 0 && --brackets == 0) in_double_quotes = is_quoted_outside;
    if (letter == '(' && !is_inner && out.ends_with('$')) {
      brackets = 1;
      is_quoted_outside = std::exchange(in_double_quotes, false);
      out.back() = rest->starts_with("(") ? '%' : '`';
    } else if (letter != '"') {
      out += is_inner && in_double_quotes && command_ends.contains(letter) ? ',' : letter;
    }
  }
  return word;
}

/// A variable that gets its value only when the command runs.
std::string variable_filled_too_soon(const std::string& command) {
  static const RE2 variable(R"(\$\{?(\?|!\B|[A-Za-z_]\w*))");
  static const RE2 of_the_run(R"([?!]|PIPESTATUS|AFK_(?:TASK|TICKET|STAGE|ATTEMPT|WORKTREE|MESSAGE|SESSION|PROJECT))");
  static const RE2 assigned(R"(\bfor (\w+) in |\b(\w+)=([^\s;]*)\s*(?:;|&&|\n))");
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

/// A substitution by itself, as in PYTHON=$(pyenv which python), is meant to run now, unless it is the gate.
Slips slips_in(const ShellWord& word, std::string_view origin, bool is_a_gate) {
  Slips slips;
  // Past its first command, a substitution has a $? of its own.
  const auto expanded = cat(word.text, ' ', word.inner.substr(0, word.inner.find_first_of(command_ends)));
  if (const auto name = variable_filled_too_soon(expanded); !name.empty()) {
    slips[Harm::command] = cat(origin, ": in double quotes, $", name, " is filled in now and not when the command ",
                               "runs. Use single quotes, or write \\$", name, '.');
  }
  if (word.text.contains('`') && (is_a_gate || word.text.contains(' '))) {
    slips[Harm::gate] = cat(origin, ": this $(...) or `...` runs once, now, in your checkout, so the gate would ",
                            "never see an agent's work in it. Use single quotes.");
  }
  return slips;
}

void enforce(const Slips& slips, std::string_view key, Strings& notices) {
  const auto worst = is_gate_key(key) ? Harm::perhaps_gate : key.ends_with("_CMD") ? Harm::command : Harm::any_value;
  for (const auto& [harm, message] : slips) {
    if (harm > worst) return;
    if (harm != Harm::perhaps_gate) refuse(message);
    if (!holds(notices, message)) notices.push_back(message);
  }
}

/// Adds those of the variables and arguments that the word takes in.
void inherit_slips(Slips& slips, const ShellWord& word, const TracedCommand& command,
                   const std::map<std::string, Slips>& known) {
  static const RE2 variable(R"(\$(\{?)([A-Za-z_]\w*|\d+|[@*])(\}|:?\+|))");
  static const RE2 inner_name(R"(([A-Za-z_]\w*))");
  const auto inherit = [&](const std::string& name) {
    const auto found = known.find(name);
    if (found != known.end()) slips.insert_range(found->second);
    return found != known.end();
  };
  re2::StringPiece rest(word.text);
  for (std::string brace, name, end; RE2::FindAndConsume(&rest, variable, &brace, &name, &end);) {
    const bool has_default = !brace.empty() && end != "}";
    if (name[0] >= 'A') {
      const bool is_set = inherit(name);
      if (!is_set && !has_default) {
        slips.emplace(
            Harm::perhaps_gate,
            cat(command.origin, ": $", name, " is not set, so the gate's command has nothing in its place. ",
                "Use single quotes to fill it in when the gate runs, or ${", name, ":-} if it may be empty."));
      }
      if (!is_set && has_default && end.ends_with('+')) rest.remove_prefix(std::min(rest.find('}'), rest.size()));
    } else if (command.has_arguments) {
      inherit(command.function + "()");
    } else if (name != "@" && name != "*" && !has_default) {
      slips.emplace(Harm::any_value, cat(command.origin, advice_for_argument));
    }
  }
  // ${!name} may be any of them.
  if (word.text.contains("${!")) {
    for (const auto& each : known) inherit(each.first);
  }
  rest = word.inner;
  for (std::string name; RE2::FindAndConsume(&rest, inner_name, &name);) inherit(name);
}

}  // namespace

std::string_view first_shell_line(std::string_view text) {
  re2::StringPiece rest(text);
  std::string_view line;
  while (!rest.empty() && !line.ends_with('\n')) {
    if (rest.starts_with("#")) rest.remove_prefix(std::min(rest.find('\n'), rest.size()));
    take_shell_word(rest, false, false);
    line = text.substr(0, text.size() - rest.size());
  }
  return line;
}

void refuse_early_expansion(std::string_view file, std::string_view text) {
  static const RE2 comment_or_key(R"((?m)(?:^|[ \t])#.*|("?)(\$\{)?\b([A-Z_]+_CMD)[:+]?=)");
  re2::StringPiece rest(text);
  const auto* counted = text.data();
  std::ptrdiff_t line = 1;
  Strings unused;
  for (std::string quote, brace, key; RE2::FindAndConsume(&rest, comment_or_key, &quote, &brace, &key);) {
    if (!holds(setting_names(), key)) continue;
    line += std::count(counted, rest.data(), '\n');
    counted = rest.data();
    const auto word = take_shell_word(rest, !quote.empty(), !brace.empty());
    enforce(slips_in(word, cat(file, ':', line), is_gate_key(key)), key, unused);
  }
}

ExpansionTrace::ExpansionTrace(const Strings& variables) {
  for (const auto& name : variables) slips_[name];
}

void ExpansionTrace::follow(const TracedCommand& command) {
  static const RE2 assignment(R"(\s*("?)(\$\{)?([A-Za-z_]\w*)(\[[^\]\s]*\]\+?|[:+]?)=(\(?))");
  static const RE2 bare_name(R"(\s*([A-Za-z_][\w-]*)(?:\s|$))");
  // `read NAME`, `printf -v NAME` and `for NAME in` may put any of their other words into NAME.
  Strings names;
  Slips of_other_words;
  re2::StringPiece rest(command.text);
  while (!rest.empty()) {
    std::string quote;
    std::string brace;
    std::string name;
    std::string addition;
    std::string list;
    if (RE2::Consume(&rest, bare_name, &name)) {
      names.push_back(names.empty() ? name + "()" : name);
      continue;
    }
    const bool assigns = RE2::Consume(&rest, assignment, &quote, &brace, &name, &addition, &list);
    const auto word = take_shell_word(rest, !quote.empty(), !brace.empty());
    if (!quote.empty() && !brace.empty() && rest.starts_with("\"")) rest.remove_prefix(1);
    auto slips = slips_in(word, command.origin, assigns && is_gate_key(name));
    inherit_slips(slips, word, command, slips_);
    if (!assigns) {
      of_other_words.merge(slips);
      continue;
    }
    if (addition.empty() && brace.empty()) slips_[name].clear();
    slips_[name].merge(slips);
    if (!list.empty()) names.push_back(name);
  }
  for (const auto& name : names) slips_[name].insert_range(of_other_words);
}

void ExpansionTrace::check(const std::string& variable, std::string_view key, Strings& notices) const {
  if (const auto found = slips_.find(variable); found != slips_.end()) enforce(found->second, key, notices);
}

}  // namespace afk
