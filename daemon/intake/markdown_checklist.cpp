#include <algorithm>

#include "common/error.hpp"
#include "intake/checklist_outline.hpp"
#include "intake/forms.hpp"
#include "intake/hidden_boxes.hpp"
#include "intake/ids.hpp"
#include "intake/shared_context.hpp"
#include "intake/step_groups.hpp"

namespace afk {
namespace {

std::string sections_without_tasks(const Outline& outline) {
  std::string text;
  for (const auto& section : outline.sections) {
    if (!section.has_tasks && section.optional_heading.empty()) text += section.text;
  }
  return text;
}

/// What stands above the section's tasks, from the top down.
std::vector<std::string_view> text_above(const Outline& outline, std::size_t section) {
  std::vector<std::string_view> parts;
  for (; section != 0; section = outline.sections[section].parent) parts.emplace_back(outline.sections[section].text);
  parts.emplace_back(outline.sections[0].text);
  std::ranges::reverse(parts);
  return parts;
}

Draft read_whole_file(const Markdown& file, Strings& notices) {
  auto draft = read_markdown_task(file, {.end = file.lines().size()}, "1", notices);
  if (draft.spec.title.empty()) draft.spec.title = one_line(stem_of(file.path()));
  return draft;
}

Draft read_listed_task(const Markdown& file, const Outline::Task& task, Strings& notices) {
  const auto& first = file.lines()[task.lines.begin];
  if (const auto& heading = task.optional_heading; !heading.empty()) {
    return {.spec = {.id = task.id, .title = one_line(first.text), .origin = file.origin(task.lines.begin)},
            .left_out = cat("it is under ", heading)};
  }
  auto draft = read_markdown_task(file, task.lines, task.id, notices);
  if (draft.spec.title.empty()) draft.spec.title = one_line(first_line(trim(draft.spec.brief)));
  if (draft.spec.title.empty()) draft.left_out = "its box has no text";
  if (first.box == Box::unclear) {
    notices.push_back(cat(draft.spec.origin, ": only [x] ticks a box, so this one counts as open."));
  }
  return draft;
}

}  // namespace

void read_markdown_list(const SourceFile& file, DraftList& list) {
  std::optional<Markdown> parsed(std::in_place, file);
  if (const auto text = with_headings_mended(*parsed)) parsed.emplace(SourceFile{file.path, *text});
  if (const auto text = with_lists_unindented(*parsed, list.notices)) parsed.emplace(SourceFile{file.path, *text});
  const auto& markdown = *parsed;
  const auto groups = step_groups_of(markdown);
  const auto outline = outline_of(markdown, groups.tasks, list.notices);
  report_hidden_boxes(markdown, outline, list.notices);
  list.ordered = true;
  list.is_prose = outline.tasks.empty();
  list.form = list.is_prose          ? "one task in a Markdown file"
              : groups.tasks.empty() ? "a Markdown checklist"
                                     : groups.form;
  if (list.is_prose) return list.drafts.push_back(read_whole_file(markdown, list.notices));

  list.drafts.reserve(outline.tasks.size());
  for (const auto& task : outline.tasks) list.drafts.push_back(read_listed_task(markdown, task, list.notices));
  if (!groups.tasks.empty()) read_steps(markdown, groups, list);

  SharedContext context(list, outline.tasks.size());
  const auto general = sections_without_tasks(outline);
  for (std::size_t at = 0; at < list.drafts.size(); ++at) {
    auto parts = text_above(outline, outline.tasks[at].section);
    parts.emplace_back(general);
    if (list.drafts[at].left_out.empty()) context.append_to(list.drafts[at].spec.brief, std::move(parts));
  }
}

TaskList read_typed_task(const std::string& text) {
  if (trim(text).empty()) refuse("--task is empty. Say what is to be done.");
  const Markdown markdown({"--task", text});
  DraftList list{.form = "one task", .source = markdown.path()};
  auto& spec =
      list.drafts.emplace_back(read_markdown_task(markdown, {.end = markdown.lines().size()}, "1", list.notices)).spec;
  if (spec.title.empty() || !trim(spec.brief).starts_with('#')) spec.title = one_line(first_line(trim(spec.brief)));
  return link_tasks(std::move(list));
}

}  // namespace afk
