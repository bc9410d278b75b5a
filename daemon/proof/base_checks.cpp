#include "proof/base_checks.hpp"

#include <re2/re2.h>

#include "proof/file_kinds.hpp"
#include "proof/manifests.hpp"

namespace afk {
namespace {

/// A new test can switch the old ones off: by ending the process, replacing the assertions, or running alone.
bool meddles(const std::string& text) {
  static const RE2 ways(
      R"(\bos\._exit\b|\batexit\b|\bprocess\.(exit|reallyExit|exitCode)\b|\b(it|test|describe)\.only\b|\bf(it|describe)\(|\bsys\.modules\b|)"
      R"(\b(unittest|TestCase|pytest|assert|builtins)(\.\w+)+\s*=[^=]|\bsetattr\(\s*(unittest|TestCase|pytest)|\bfunc TestMain\b|)"
      R"(\b(_[Ee]xit|quick_exit|exit)\s*\(\s*0|GTEST_FLAG|\bload_tests\b|\bpytest_\w+\(|(?m:^\s*(sys\.exit|exit)\b))");
  return RE2::PartialMatch(text, ways);
}

/// Test helpers in a header are compiled together with the new tests that need them, so additions there must stay.
bool only_adds_helpers(const FileChange& change, const Diff& diff) {
  static const RE2 header(R"(.*\.(h|hh|hpp|hxx))");
  static const RE2 could_hide(
      R"(^\s*#\s*(if|undef|define\s+\w*(?i:assert|check|expect|require|test|main))|/\*|^\s+(return|if)\b)");
  if (!change.after || !RE2::FullMatch(change.path, header)) return false;
  const auto after = diff.text_of(change.after);
  const auto lines = lines_of(after);
  return std::ranges::all_of(diff.compare(diff.text_of(change.before), after), [&](const Hunk& hunk) {
    if (hunk.old_count > 0) return false;
    const auto first = lines.begin() + static_cast<std::ptrdiff_t>(hunk.new_start);
    const auto last = first + static_cast<std::ptrdiff_t>(hunk.new_count);
    const auto opening = std::find_if(first, last, [](std::string_view line) { return !trim(line).empty(); });
    // Indented, it went into the body of a helper that was there.
    if (opening != last && opening->find_first_not_of(" \t") != 0) return false;
    return std::none_of(first, last, [](std::string_view line) {
      return line.find_first_not_of(" \t") == 0 && RE2::PartialMatch(line, could_hide);
    });
  });
}

class Sorter {
 public:
  Sorter(const Diff& diff, const GateCommands& gate) : diff_(diff), mentions_(join(gate.commands, "\n")) {
    auto commands = gate.commands;
    commands.push_back(gate.own_verify);
    gate_ = find_gate_scripts(commands, diff);
    if (gate.is_red_on_the_base) gate_.doubtful.clear();
  }

  BaseChecks sort() && {
    for (const auto& change : diff_.changes) consider(change);
    if (checks_.scripts.empty() && checks_.tests.empty()) return {};
    for (const auto& change : diff_.changes) {
      const auto is_this = [&](const Edit& edit) { return edit.path == change.path; };
      if (change.before || !is_test(change.path) || is_build_file(change.path)) continue;
      if (std::ranges::any_of(checks_.scripts, is_this) || std::ranges::any_of(checks_.tests, is_this)) continue;
      const auto name = name_in(change.path);
      const bool is_listed = mentions_.contains(name.substr(0, name.rfind('.')));
      // What a listed test includes must stay with it.
      if (!is_listed && !name.contains(".h")) checks_.new_tests.push_back({change.path});
    }
    return std::move(checks_);
  }

 private:
  void consider(const FileChange& change) {
    const auto& path = change.path;
    const Edit whole{path, change.before};
    const bool is_edited = change.before.is_plain_file() && change.after.is_plain_file();
    if (is_runner_setting(path) || (gate_.paths.contains(path) && !is_edited)) {
      checks_.scripts.push_back(whole);
    } else if (gate_.paths.contains(path)) {
      take(checks_.scripts, change, revert_script(change, diff_));
    } else if (gate_.doubtful.contains(path)) {
      checks_.tests.push_back(whole);
    } else if (is_build_file(path)) {
      consider_build_file(change, is_edited);
    } else if (is_test(path)) {
      if (change.before ? !only_adds_helpers(change, diff_) : meddles(diff_.text_of(change.after)))
        checks_.tests.push_back(whole);
    } else if (path.ends_with(".rs") && is_edited) {
      if (const auto text = revert_inline_tests(change, diff_)) take(checks_.tests, change, *text);
    }
  }

  void consider_build_file(const FileChange& change, bool is_edited) {
    const auto& path = change.path;
    const auto folder = cat(folder_of(path));
    // make prefers these names to Makefile.
    if (!change.before && is_makefile(path) && !path.ends_with(".mk") && diff_.in_base(folder + "Makefile")) {
      checks_.scripts.push_back({path});
    } else if (is_edited || (!change.before && (path.ends_with(".toml") || path.ends_with(".cfg")))) {
      const auto reverted = revert_checks(change, diff_, gate_);
      take(reverted.touches_the_command ? checks_.scripts : checks_.tests, change, reverted.text);
    } else if (change.before && (change.after || is_test(path) || folder.empty())) {
      checks_.tests.push_back({path, change.before});
    } else {
      mentions_ += diff_.text_of(change.after);
    }
  }

  void take(std::vector<Edit>& edits, const FileChange& change, const std::string& text) {
    mentions_ += text;
    if (text != diff_.text_of(change.after) || change.before.mode != change.after.mode) {
      if (change.before || text != diff_.text_of(change.after))
        edits.push_back({change.path, change.before ? change.before : change.after, text});
    }
  }

  const Diff& diff_;
  GateScripts gate_;
  /// The commands, scripts and build files as they will be tried.
  std::string mentions_;
  BaseChecks checks_;
};

}  // namespace

BaseChecks find_base_checks(const Diff& diff, const GateCommands& gate) { return Sorter(diff, gate).sort(); }

bool names_what_goes(const std::string& command, const Diff& diff, const BaseChecks& checks) {
  // What picks a test case, a make target or a package's script.
  static const RE2 selector(
      R"re((?:::|\s-(?:k|t|R|g|run|-grep|-filter|-gtest_filter|-test-name-pattern)[ =]|\b(?:make|just|run|cargo test)\s)\s*('[^']*'|"[^"]*"|[^\s&|;]+))re");
  Strings words;
  re2::StringPiece rest(command);
  for (std::string found; RE2::FindAndConsume(&rest, selector, &found);)
    std::ranges::move(split(found, " '\":.*^$|()[]"), std::back_inserter(words));
  for (const auto* edits : {&checks.scripts, &checks.tests, &checks.new_tests}) {
    for (const auto& edit : *edits) {
      const auto after = diff.text_of(std::ranges::find(diff.changes, edit.path, &FileChange::path)->after);
      const auto tried = edit.text.value_or(diff.text_of(edit.blob));
      const auto goes = [&](const std::string& word) {
        return word.size() > 2 && word[0] != '-' && !holds({"and", "not"}, word) && after.contains(word) &&
               !tried.contains(word);
      };
      if (std::ranges::any_of(words, goes) ||
          (!edit.blob && command.contains(name_in(edit.path).substr(0, name_in(edit.path).rfind('.'))) &&
           !is_runner_setting(edit.path)))
        return true;
    }
  }
  return false;
}

}  // namespace afk
