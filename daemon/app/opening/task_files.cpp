#include "app/opening/task_files.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <set>
#include <utility>

#include "common/error.hpp"
#include "intake/task_graph.hpp"

namespace afk {
namespace {

/// In lower case, since any will do. "*" is one name, and a final "/" asks for a folder.
constexpr std::string_view usual_list_places =
    "tasks/ issues/ .afk/tasks/ docs/tasks/ backlog/tasks/ .scratch/*/issues/ "
    "todo.md tasks.md prd.md fix_plan.md @fix_plan.md .ralph/fix_plan.md implementation_plan.md "
    "prd.json ralph/prd.json scripts/ralph/prd.json tasks.json tasks.yaml tasks.yml "
    ".taskmaster/tasks/tasks.json .beads/issues.jsonl "
    "specs/*/tasks.md .kiro/specs/*/tasks.md openspec/changes/*/tasks.md "
    "docs/development-plan.xml .grace/changes/active/*/plan.xml";
constexpr std::string_view list_file_names =
    "prd.json tasks.json tasks/tasks.json tasks.yaml tasks.yml issues.jsonl development-plan.xml plan.xml";

bool is_markdown(const Path& path) { return holds({".md", ".markdown"}, lower(path.extension().string())); }

/// What exists under `root`, relative to it, for each of the space-separated patterns in turn.
std::vector<Path> paths_matching(const Path& root, std::string_view patterns) {
  std::vector<Path> all;
  for (const auto& pattern : split(patterns, " ")) {
    std::vector<Path> found(1);
    for (const auto& name : split(pattern, "/")) {
      for (const auto& folder : std::exchange(found, {})) {
        std::error_code unreadable;
        for (const auto& entry : fs::directory_iterator(root / folder, unreadable)) {
          const auto own = entry.path().filename();
          if (name == "*" || lower(own.string()) == name) found.push_back(folder / own);
        }
      }
    }
    std::ranges::sort(found);
    std::ranges::copy_if(found, std::back_inserter(all), [&](const Path& path) {
      std::error_code unreadable;
      return pattern.ends_with('/') ? fs::is_directory(root / path, unreadable)
                                    : fs::is_regular_file(root / path, unreadable);
    });
  }
  return all;
}

/// Whether some Markdown file in it is more than what other tools keep beside their lists.
bool has_task_files(const Path& folder) {
  static const RE2 companion(R"((?i)prompt.*|prd.*|progress|.*_instructions)");
  return std::ranges::any_of(fs::directory_iterator(folder), [](const fs::directory_entry& entry) {
    const auto stem = entry.path().stem().string();
    return is_markdown(entry.path()) && !is_about_the_folder(stem) && !RE2::FullMatch(stem, companion);
  });
}

SourceFile read_source_file(const Path& path, const std::string& as_typed) {
  if (!fs::is_regular_file(path)) refuse(as_typed, " is not a file that can be read.");
  // One byte more than is allowed, so that the reader can refuse it.
  auto bytes = capture([&] { return read_file(path, largest_source_file + 1); });
  if (!bytes) refuse(bytes.error().what());
  return {as_typed, std::move(*bytes)};
}

TaskList read_folder(const Path& folder, const std::string& as_typed) {
  std::vector<SourceFile> files;
  Strings passed_over;
  std::size_t bytes = 0;
  for (const auto& entry : fs::directory_iterator(folder)) {
    const auto name = entry.path().filename().string();
    if (name.starts_with('.')) continue;
    if (is_markdown(name) && !entry.is_directory()) {
      check_task_count(files.size() + 1, as_typed);
      bytes += files.emplace_back(read_source_file(entry.path(), Path(as_typed) / name)).bytes.size();
      if (bytes > largest_source_file) refuse(as_typed, ": its Markdown files have over 50 MB in all. Split it.");
    } else {
      passed_over.push_back(entry.is_directory() ? name + '/' : name);
    }
  }
  auto list = read_task_folder(as_typed, std::move(files));
  std::ranges::sort(passed_over);
  if (!passed_over.empty()) {
    list.notices.push_back(
        cat(as_typed, ": only its own Markdown files are tasks, so not ", list_some(passed_over, 5), '.'));
  }
  return list;
}

std::vector<ListPlace> usual_lists_in(const Path& project) {
  std::vector<ListPlace> places;
  std::set<Path> seen;
  for (const auto& path : paths_matching(project, usual_list_places)) {
    auto place = list_within({project / path, path});
    // Many projects keep code in tasks/.
    if (fs::is_directory(place.path) && !has_task_files(place.path)) continue;
    if (seen.insert(fs::canonical(place.path)).second) places.push_back(std::move(place));
  }
  return places;
}

}  // namespace

ListPlace list_within(ListPlace place) {
  if (!fs::is_directory(place.path)) return place;
  const bool is_a_spec = !paths_matching(place.path, "spec.md requirements.md proposal.md").empty();
  auto lists = is_a_spec ? paths_matching(place.path, "tasks.md") : std::vector<Path>{};
  if (lists.empty() && !has_task_files(place.path)) lists = paths_matching(place.path, list_file_names);
  if (lists.empty()) return place;
  if (lists.size() > 1) {
    refuse(place.as_typed, " holds both ", lists[0].string(), " and ", lists[1].string(), ". Name the one to run.");
  }
  return {place.path / lists[0], Path(place.as_typed) / lists[0], place.tag};
}

TaskList read_list_at(const ListPlace& place) {
  if (!fs::is_directory(place.path)) return read_task_file(read_source_file(place.path, place.as_typed), place.tag);
  if (!place.tag.empty()) refuse(place.as_typed, " has no tags, so remove #", one_line(place.tag), '.');
  return read_folder(place.path, place.as_typed);
}

ListPlace find_project_list(const Path& project, Strings& notices) {
  std::vector<ListPlace> open;
  std::vector<ListPlace> finished;
  Strings candidates;
  Strings passed_over;
  for (auto& place : usual_lists_in(project)) {
    const auto list = capture([&] { return read_list_at(place); });
    const auto name = one_line(place.as_typed);
    const auto to_do = list ? std::ranges::count(list->tasks, false, &TaskSpec::done) : 0;
    if (list && list->is_prose) {
      passed_over.push_back(name + " (it holds no list)");
    } else if (list && to_do == 0) {
      passed_over.push_back(name + " (all done)");
      finished.push_back(std::move(place));
    } else {
      // One that cannot be read may well be the one that is meant.
      candidates.push_back(cat("  ", shell_quote(name), "  (",
                               list ? cat(list->form, ", ", to_do, " to do") : one_line(list.error().what()), ')'));
      open.push_back(std::move(place));
    }
  }
  if (open.size() > 1) refuse("this project has several task lists. Name one as SOURCE:\n", join(candidates, "\n"));
  if (open.empty() && finished.size() == 1) return finished.front();
  const auto others = passed_over.empty() ? "" : cat(" Passed over: ", list_some(passed_over), '.');
  if (open.empty()) {
    refuse("found no task list with work left in ", project.string(),
           ". Name one as SOURCE, write tasks/01-NAME.md or TODO.md, or give one task with --task \"...\".", others);
  }
  notices.push_back(cat("The project's task list is ", one_line(open.front().as_typed), '.', others));
  return open.front();
}

}  // namespace afk
