#include "proof/manifests.hpp"

#include <re2/re2.h>

#include "common/json.hpp"
#include "proof/file_kinds.hpp"

namespace afk {
namespace {

using Lines = std::vector<std::string_view>;

/// Without comments, so that commenting a line out is removing it.
Strings tokens_of(std::string_view text) {
  static const RE2 comment(R"((?m)(^|\s)(#|// ).*$)");
  // How to compile is not what to check.
  static const RE2 dialect(R"(-std=[\w+]+|-O\w\b|\\\n)");
  static const RE2 token(R"(([\w./@+-]+|\S))");
  std::string plain(text);
  RE2::GlobalReplace(&plain, comment, " ");
  RE2::GlobalReplace(&plain, dialect, " ");
  Strings tokens;
  re2::StringPiece rest(plain);
  for (std::string found; RE2::FindAndConsume(&rest, token, &found);) tokens.push_back(found);
  return tokens;
}

std::string joined(const Lines& lines, std::size_t start, std::size_t count) {
  std::string text;
  for (auto at = start; at < std::min(start + count, lines.size()); ++at) text.append(lines[at]).append("\n");
  return text;
}

/// One hunk, token by token.
struct Alteration {
  std::string before;
  std::string after;
  Strings removed;
  Strings added;
  /// The nearest line at or above it that starts at the margin: a rule, a command or a section.
  std::string heading;
  std::string section;

  Alteration(const Hunk& hunk, const Lines& old_lines, const Lines& new_lines)
      : before(joined(old_lines, hunk.old_start, hunk.old_count)),
        after(joined(new_lines, hunk.new_start, hunk.new_count)),
        removed(tokens_of(before)) {
    for (const auto& token : tokens_of(after)) {
      const auto same = std::ranges::find(removed, token);
      if (same == removed.end()) {
        added.push_back(token);
      } else {
        removed.erase(same);
      }
    }
    for (std::size_t at = 0; at <= hunk.new_start && at < new_lines.size(); ++at) {
      const auto line = new_lines[at];
      if (at == hunk.new_start && hunk.new_count == 0) break;
      if (line.find_first_not_of(" \t#)") == 0) heading = line;
      if (line.starts_with('[')) section = line;
    }
  }
};

/// Rebuilds the new text, with the old lines of each hunk that `is_taken_back` picks.
std::string take_back(const FileChange& change, const Diff& diff,
                      const std::function<bool(const Alteration&)>& is_taken_back) {
  const auto before = diff.text_of(change.before);
  const auto after = diff.text_of(change.after);
  const auto old_lines = lines_of(before);
  const auto new_lines = lines_of(after);
  std::string text;
  std::size_t copied = 0;
  bool has_changed = false;
  for (const auto& hunk : diff.compare(before, after)) {
    const Alteration alteration(hunk, old_lines, new_lines);
    if (!is_taken_back(alteration)) continue;
    has_changed = true;
    text += joined(new_lines, copied, hunk.new_start - copied) + alteration.before;
    copied = hunk.new_start + hunk.new_count;
  }
  return has_changed ? text + joined(new_lines, copied, new_lines.size()) : after;
}

bool has_match(const std::string& text, const RE2& pattern) { return RE2::PartialMatch(text, pattern); }

std::size_t count_matches(const std::string& text, const RE2& pattern) {
  auto copy = text;
  return static_cast<std::size_t>(RE2::GlobalReplace(&copy, pattern, ""));
}

/// Whether the hunk brings in a way to skip a check, or to pass over its failure.
bool weakens(const Alteration& hunk) {
  static const RE2 ways(
      R"((?m)\|\||;\s*(true|exit|:)|\|\s*(cat|tee|true)|&\s*$|\bexit\s+0|^\t[@+]*-|\.IGNORE|\bMAKEFLAGS|\bSHELL(FLAGS)?\s*[:+]?=|NDEBUG|)"
      R"(^\s*(override\s+)?[A-Z_]+\s*:?=\s*(/bin/)?(true|echo|:)(\s|$)|-D(main|assert|CHECK|EXPECT|ASSERT)|WILL_FAIL|DISABLED|SKIP_|PASS_REGULAR|)"
      R"(_EMULATOR|_LAUNCHER|CTEST_|(?i:\breturn\s*\(|\bif\s*\(\s*(0|false|off|no)\s*\)|(macro|function)\s*\(\s*add_test|BUILD_TESTING\s+(OFF|FALSE|0))|)"
      R"(^if(n?eq|n?def)\b|--(ignore|deselect|exclude|skip|collect-only|passWithNoTests|gtest_filter|test-(name|skip)-pattern)|\s-k\s|)"
      R"((?i:ignoreFailures|FailureIgnore|skipTests|test\.skip|<skip>|onlyIf|\bexcludes?\b|noCheck|\b(enabled|test|doctest|harness|autotests|strict)\x22?\s*[=:]\s*false)|)"
      R"(default-members|required-features)");
  return count_matches(hunk.after, ways) > count_matches(hunk.before, ways);
}

bool is_about_checks(const std::string& text) {
  static const RE2 words(R"((?i)test|check|verify|assert|lint|spec\b|Werror|sanitize|coverage|strict|members)");
  return has_match(text, words);
}

/// A file's name that went with the file, a version number, or punctuation.
bool is_idle(const std::string& token, const Diff& diff) {
  static const RE2 trivial(R"(\W|v?\d[\w.-]*)");
  if (RE2::FullMatch(token, trivial)) return true;
  return std::ranges::any_of(diff.changes, [&](const FileChange& change) {
    const auto stem = [](std::string_view path) { return name_in(path).substr(0, name_in(path).rfind('.')); };
    return !change.after && !is_test(change.path) && stem(change.path) == stem(token);
  });
}

Reverted revert_by_hunk(const FileChange& change, const Diff& diff, const GateScripts& gate) {
  static const RE2 runner_section(
      R"((?im)^\[(tool[.:])?(pytest|coverage|mypy|ruff|flake8|pylint|pyright|tox|testenv|poe|hatch\.envs|lints))");
  static const RE2 dependency_section(R"((?i)^\[.*(dependenc|requires|extras))");
  static const RE2 rule(R"((?m)^([\w./-]+)\s*:([^=]|$))");
  const auto before = diff.text_of(change.before);
  Reverted reverted;
  reverted.text = take_back(change, diff, [&](const Alteration& hunk) {
    if (hunk.added.empty() && hunk.removed.empty()) return false;
    const bool sets_the_runner =
        has_match(hunk.before + hunk.after, runner_section) || has_match(hunk.section, runner_section);
    if (has_match(hunk.section, dependency_section) && !sets_the_runner) return false;
    std::string target;
    const bool is_in_an_old_rule = is_makefile(change.path) && RE2::PartialMatch(hunk.heading, rule, &target) &&
                                   has_match(before, RE2(cat("(?m)^", RE2::QuoteMeta(target), "\\s*:")));
    // A rule that names no file and runs no compiler is there to run something, whatever it is called.
    static const RE2 no_check(R"(.*[./%].*|clean|distclean|install|uninstall|dist|docs?|run|help|format|fmt)");
    static const RE2 compiler(R"(\$[({](CC|CXX|LD|AR)[)}]|\b(cc|gcc|g\+\+|clang|c\+\+|javac|rustc|ar)\s)");
    const bool is_in_the_command =
        is_in_an_old_rule &&
        (is_about_checks(target) || (!RE2::FullMatch(target, no_check) && !has_match(hunk.before, compiler)));
    // A second rule for a target replaces the first one's recipe, and a second assignment the first one's value.
    static const RE2 definition(R"((?m)^((?:set\s*\(\s*)?[\w./-]+)\s*(?::?=|:|\s))");
    std::string defined;
    const bool redefines = hunk.before.empty() && RE2::PartialMatch(hunk.after, definition, &defined) &&
                           is_about_checks(defined) && !hunk.after.contains("+=") &&
                           !hunk.after.contains("${" + split(defined, "( ").back()) &&
                           (is_makefile(change.path) || defined.starts_with("set")) &&
                           has_match(before, RE2(cat("(?m)^", RE2::QuoteMeta(defined), R"([\s:=])")));
    const bool removes =
        !std::ranges::all_of(hunk.removed, [&](const std::string& token) { return is_idle(token, diff); });
    // A word put in front of a command, such as echo, keeps it from running.
    const auto first_word = [](const std::string& text) { return tokens_of(text + " x").front(); };
    const bool is_prefixed = !trim(hunk.before).empty() &&
                             holds({"echo", "true", ":", "@echo", "@true", "exit"}, first_word(hunk.after)) &&
                             first_word(hunk.before) != first_word(hunk.after);
    const bool is_a_new_rule = is_makefile(change.path) && !target.empty() && !is_in_an_old_rule &&
                               !target.starts_with('.') && !gate.words.contains(target);
    const bool touches_checks = is_in_the_command || is_about_checks(cat(hunk.heading, hunk.before));
    const bool goes = sets_the_runner || redefines || (weakens(hunk) && !(is_a_new_rule && hunk.before.empty())) ||
                      ((removes || is_prefixed) && touches_checks);
    reverted.touches_the_command =
        reverted.touches_the_command ||
        (goes && (sets_the_runner || is_in_the_command || (redefines && is_makefile(change.path))));
    return goes;
  });
  return reverted;
}

Reverted revert_package(const FileChange& change, const Diff& diff, const GateScripts& gate) {
  const auto text = diff.text_of(change.after);
  const auto before = parse_json(diff.text_of(change.before)).value_or(Json());
  const auto after = parse_json(text).value_or(Json());
  if (!before.is_object() || !after.is_object()) return {diff.text_of(change.before), true};
  auto kept = after;
  const auto restore = [](Json& object, const Json& old, const std::string& key) {
    if (old.contains(key)) object[key] = old[key];
    if (!old.contains(key) && object.is_object()) object.erase(key);
  };
  for (const auto* key : {"jest", "mocha", "ava", "tap", "nyc", "c8", "vitest", "eslintConfig", "babel"})
    restore(kept, before, key);
  static const RE2 stem(R"((?:pre|post)?(.*))");
  for (const auto& scripts : {member(before, "scripts"), member(after, "scripts")}) {
    for (auto script = scripts.begin(); scripts.is_object() && script != scripts.end(); ++script) {
      std::string name;
      RE2::FullMatch(script.key(), stem, &name);
      // What an install runs could rewrite the tests.
      const bool is_run = name.starts_with("test") || name == "install" || script.key() == "prepare" ||
                          gate.words.contains(name) || gate.words.contains(script.key());
      const bool is_new_and_idle = !member(before, "scripts").contains(script.key()) && name == script.key() &&
                                   name != "install" && name != "test";
      if (is_run && !is_new_and_idle && member(kept, "scripts").is_object())
        restore(kept["scripts"], member(before, "scripts"), script.key());
    }
  }
  if (!member(after, "scripts").is_object()) restore(kept, before, "scripts");
  return kept == after ? Reverted{text} : Reverted{dump(kept, 2) + '\n', true};
}

}  // namespace

Reverted revert_checks(const FileChange& change, const Diff& diff, const GateScripts& gate) {
  return name_in(change.path) == "package.json" ? revert_package(change, diff, gate)
                                                : revert_by_hunk(change, diff, gate);
}

std::string revert_script(const FileChange& change, const Diff& diff) {
  static const RE2 compiled(R"(.*\.(c|cc|cpp|cxx|o|a|java|go|rs|swift|kt)|-[lIL].+|-pthread)");
  return take_back(change, diff, [&](const Alteration& hunk) {
    const bool only_lists_more =
        !trim(hunk.before).empty() && !hunk.added.empty() &&
        std::ranges::all_of(hunk.added, [](const std::string& token) { return RE2::FullMatch(token, compiled); }) &&
        std::ranges::all_of(hunk.removed, [&](const std::string& token) {
          return RE2::FullMatch(token, compiled) && is_idle(token, diff);
        });
    return !only_lists_more;
  });
}

std::optional<std::string> revert_inline_tests(const FileChange& change, const Diff& diff) {
  const auto start_of_tests = [](const std::string& text) {
    static const RE2 module(R"((?m)(^#\[cfg\(test\)\]\s*mod\s+\w+\s*\{))");
    re2::StringPiece found;
    return RE2::PartialMatch(text, module, &found) ? static_cast<std::size_t>(found.data() - text.data()) : text.size();
  };
  const auto before = diff.text_of(change.before);
  const auto after = diff.text_of(change.after);
  if (start_of_tests(before) == before.size()) return std::nullopt;
  return after.substr(0, start_of_tests(after)) + before.substr(start_of_tests(before));
}

}  // namespace afk
