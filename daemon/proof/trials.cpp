#include "proof/trials.hpp"

#include "proof/file_kinds.hpp"

namespace afk {
namespace {

// No language takes the second line, and a shell that reads on regardless stops at the first.
constexpr const char* ruin = "exit 97 ;\n)]} afkd spoiled this file, to see whether the gate notices {[( \"\n";

bool is_code(const FileChange& change, const Diff& diff, const std::set<std::string>& spared) {
  const auto& path = change.path;
  if (spared.contains(path) || is_illustration(path) || is_build_file(path) || is_runner_setting(path)) return false;
  return is_source(path, name_in(path).contains('.') ? "" : diff.text_of(change.after ? change.after : change.before));
}

}  // namespace

std::vector<Edit> spoil(const Diff& diff, const std::set<std::string>& spared) {
  std::vector<Edit> sources;
  std::vector<Edit> tests;
  for (const auto& change : diff.changes) {
    if (!change.after.is_plain_file() || change.after.id == change.before.id || !is_code(change, diff, spared))
      continue;
    (is_test(change.path) ? tests : sources).push_back({change.path, change.after, ruin});
  }
  return sources.empty() ? tests : sources;
}

std::vector<Edit> leave_only_tests(const Diff& diff, const std::set<std::string>& spared) {
  std::vector<Edit> edits;
  bool has_tests = false;
  for (const auto& change : diff.changes) {
    if (!is_code(change, diff, spared)) continue;
    has_tests = has_tests || (is_test(change.path) && change.after);
    if (!is_test(change.path)) edits.push_back({change.path, change.before});
  }
  return has_tests ? edits : std::vector<Edit>{};
}

}  // namespace afk
