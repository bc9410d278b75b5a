#include <re2/re2.h>

#include <algorithm>

#include "common/error.hpp"
#include "intake/ids.hpp"
#include "intake/markdown_task.hpp"
#include "intake/task_graph.hpp"
#include "intake/task_list.hpp"

namespace afk {
namespace {

Draft read_file_as_task(const SourceFile& source, Strings& notices) {
  const Markdown file(source);
  const auto stem = stem_of(source.path);
  const auto number = leading_digits(stem);
  auto draft =
      read_markdown_task(file, {.end = file.lines().size()}, std::string(number.empty() ? stem : number), notices);
  draft.aliases.emplace_back(stem);
  if (draft.spec.title.empty()) {
    draft.spec.title = one_line(stem);
    draft.spec.identity.insert(0, stem.substr(number.size()));
  }
  return draft;
}

}  // namespace

// Whole names only: "05-index.md" and "email-template.md" may well be work.
bool is_about_the_folder(std::string_view stem) {
  static const RE2 names(R"(\..*|AGENTS|CLAUDE|CHANGELOG|CONTRIBUTING|LICENSE|PRD|SUMMARY|)"
                         R"((?i:(?:_|0+[-_ ])?(?:readme(?:\.[\w-]+)?|index|toc|)"
                         R"((?:(?:task|issue|ticket)[-_ ])?template)|.*\.template))");
  return stem.empty() || RE2::FullMatch(stem, names);
}

TaskList read_task_folder(const std::string& folder, std::vector<SourceFile> files) {
  DraftList list{.form = "a folder of Markdown files", .source = folder.ends_with('/') ? folder : folder + '/'};
  check_task_count(files.size(), list.source);
  std::ranges::sort(files, naturally_before, &SourceFile::path);
  for (const auto& file : files) {
    if (is_about_the_folder(stem_of(file.path))) {
      list.notices.push_back(
          cat(one_line(file.path), ":1: left out, because its name is that of an index, a template or a hidden file."));
    } else {
      list.drafts.push_back(read_file_as_task(file, list.notices));
    }
  }
  return link_tasks(std::move(list));
}

}  // namespace afk
