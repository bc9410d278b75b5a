#include "intake/verify_command.hpp"

#include <re2/re2.h>

#include "common/error.hpp"
#include "intake/markdown_inline.hpp"
#include "intake/source_text.hpp"

namespace afk {
namespace {

/// The command with a letter in place of what is quoted or escaped. Nothing when a quote or escape is left open.
std::optional<std::string> unquoted_part(std::string_view command) {
  std::string out;
  char quote = 0;
  for (std::size_t at = 0; at < command.size(); ++at) {
    const char letter = command[at];
    if (letter == '\\' && quote != '\'') {
      if (++at == command.size()) return std::nullopt;
      if (quote == 0) out += 'q';
    } else if (quote != 0) {
      if (letter == quote) quote = 0;
    } else if (letter == '"' || letter == '\'') {
      quote = letter;
      out += 'q';
    } else if (letter == '#' && out.ends_with(' ')) {
      break;
    } else {
      out += letter;
    }
  }
  return quote == 0 ? std::optional(out) : std::nullopt;
}

bool reads_as_prose(std::string_view unquoted) {
  static const RE2 prose(R"(^(?i:that|the|an?|all|each|every|it|no|by|run|see|check|ensure|confirm|manual(?:ly)?|tbd))"
                         R"((?:\s|$)|^[A-Z][a-z]+ [a-z]+(?:\s|$)|^\*)"
                         R"(|\s(?:and|plus|should|must|passes|succeeds|works|is|are)(?:\s|$)|^\w+ pass$)"
                         R"(|\w, |[\w/] \(|\s[—–]\s|\w\.$|(?:&&|\|)$)");
  return RE2::PartialMatch(unquoted, prose);
}

}  // namespace

std::string verify_command(std::string_view text, const std::string& origin) {
  static const RE2 lead_in(R"((?i)[\s*_]*(?:run|run with|with|via|using)?:?\s*)");
  static const RE2 more_shell(R"(^\s*(?:&&|\||--?\w|\d?>))");
  const auto spans = code_spans(text);
  const auto unquoted = unquoted_part(text);
  const auto ambiguous = [&](std::string_view cause) {
    refuse(origin, ": Verify is ambiguous: ", in_quotes(text), ' ', cause,
           ". Put the whole command, and nothing else, in one pair of backticks.");
  };

  // Backticks inside a plain command's quotes belong to that command.
  if (spans.empty() || (unquoted && !unquoted->contains('`'))) {
    if (!unquoted || unquoted->contains('`')) ambiguous("leaves a quote, backtick or backslash open");
    if (reads_as_prose(trim(*unquoted))) ambiguous("does not read as one shell command");
    return std::string(text);
  }
  if (spans.size() > 1) ambiguous("has several code spans");
  const auto& span = spans.front();
  if (!RE2::FullMatch(text.substr(0, span.begin), lead_in) || RE2::PartialMatch(text.substr(span.end), more_shell)) {
    ambiguous("may have part of the command outside its code span");
  }
  if (span.code.empty()) ambiguous("has an empty code span");
  return std::string(span.code);
}

bool is_only_comment(std::string_view command) {
  static const RE2 comments(R"(\s*#.*(?:\n\s*#.*)*\s*)");
  return RE2::FullMatch(command, comments);
}

std::string all_commands(const Strings& commands) {
  if (commands.size() == 1) return commands.front();
  // Each in a subshell, so that one's "cd" or "||" does not reach the next. A comment would swallow the bracket.
  Strings apart;
  for (const auto& command : commands) {
    apart.push_back(cat("( ", command, command.find_first_of("#\n") == std::string::npos ? " )" : "\n)"));
  }
  return join(apart, " && ");
}

}  // namespace afk
