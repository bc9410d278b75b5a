#include "proof/forbidden.hpp"

#include <re2/re2.h>

#include <set>

#include "proof/file_kinds.hpp"
#include "proof/secrets.hpp"

namespace afk {
namespace {

/// "a/node_modules" for a file inside that.
std::string dependency_folder(const std::string& path) {
  static const RE2 folder(
      R"(^((?:[^/]+/)*?(?:node_modules|bower_components|\.venv|\.tox|__pypackages__|site-packages))/)");
  std::string found;
  RE2::PartialMatch(path, folder, &found);
  return found;
}

std::size_t count_lines(std::string text, const RE2& line) {
  return static_cast<std::size_t>(RE2::GlobalReplace(&text, line, ""));
}

}  // namespace

Forbidden find_credentials(const Diff& diff, const Strings& known_secrets) {
  std::set<std::string> moved;
  for (const auto& change : diff.changes) moved.insert(change.before.id);
  Forbidden found;
  for (const auto& change : diff.changes) {
    if (!change.after.is_plain_file() || moved.contains(change.after.id)) continue;
    const auto text = diff.text_of(change.after);
    auto secrets = find_secrets(change.path, text, known_secrets);
    const auto before = secrets.empty() ? "" : diff.text_of(change.before);
    std::erase_if(secrets, [&](const Secret& secret) {
      return before.contains(std::string_view(text).substr(secret.start, secret.size));
    });
    if (secrets.empty()) continue;
    const auto line = 1 + std::ranges::count(std::string_view(text).substr(0, secrets[0].start), '\n');
    found.complaints.push_back(cat(secrets[0].kind, " in ", change.path, ':', line));
    found.redactions.push_back({change.path, change.after, without(text, secrets)});
  }
  return found;
}

Strings find_litter(const Diff& diff, std::string_view brief) {
  static const RE2 log(R"(.*\.log(\.\d+)?|nohup\.out)");
  std::set<std::string> folders;
  Strings complaints;
  for (const auto& change : diff.changes) {
    if (change.before) continue;
    if (const auto folder = dependency_folder(change.path); !folder.empty()) {
      if (folders.insert(folder).second && !diff.in_base(folder) && !is_test(folder + '/'))
        complaints.push_back(cat("the dependency folder ", folder));
    } else if (RE2::FullMatch(name_in(change.path), log) && !is_test(cat(folder_of(change.path), 'x')) &&
               !brief.contains(name_in(change.path))) {
      complaints.push_back(cat("the log ", change.path));
    }
  }
  return complaints;
}

Strings find_conflict_markers(const Diff& diff, const Strings& conflicted) {
  static const RE2 opening(R"((?m)^<{7} \S)");
  static const RE2 closing(R"((?m)^>{7} \S)");
  static const RE2 ours(R"((?m)^(<{7}|>{7}) [0-9a-f]{40})");
  static const RE2 divider(R"((?m)^={7}\r?$)");
  Strings complaints;
  for (const auto& path : conflicted) {
    const auto change = std::ranges::find(diff.changes, path, &FileChange::path);
    const auto before = diff.text_of(diff.in_base(path));
    const auto after = change == diff.changes.end() ? before : diff.text_of(change->after);
    // A heading in some markups is underlined with just such a line.
    const auto own_dividers =
        count_lines(before, divider) - std::min(count_lines(before, divider), count_lines(before, ours) / 2);
    if (RE2::PartialMatch(after, ours) || count_lines(after, divider) > own_dividers)
      complaints.push_back("conflict markers in " + path);
  }
  for (const auto& change : diff.changes) {
    if (holds(conflicted, change.path) || is_test(change.path)) continue;
    const auto text = diff.text_of(change.after);
    const bool is_being_explained = change.path.ends_with(".md") && text.contains("```");
    if (!is_being_explained && RE2::PartialMatch(text, opening) && RE2::PartialMatch(text, closing) &&
        !RE2::PartialMatch(diff.text_of(change.before), opening)) {
      complaints.push_back("conflict markers in " + change.path);
    }
  }
  return complaints;
}

}  // namespace afk
