#include <algorithm>

#include "intake/checklist_outline.hpp"
#include "intake/ids.hpp"
#include "intake/task_graph.hpp"
#include "intake/task_list.hpp"

namespace afk {
namespace {

/// Every brief gets its own copy of the context, so a longer list leaves each less.
constexpr std::size_t context_for_all_tasks = 32 * largest_brief;
constexpr std::size_t context_for_one_task = largest_brief / 4;

/// The text around the tasks: what stands above each, and the sections that hold none.
class Context {
 public:
  explicit Context(const Outline& outline)
      : outline_(outline), budget_(std::min(context_for_one_task, context_for_all_tasks / outline.tasks.size())) {
    for (const auto& section : outline.sections) {
      if (!section.has_tasks && section.optional_heading.empty()) general_ += section.text;
    }
  }

  void append_to(std::string& brief, std::size_t section) {
    static constexpr std::string_view lead = "\n\n---\n\nFor context, from the list that this task is part of:\n\n";
    if (section != cached_section_) cached_ = text_for(section);
    cached_section_ = section;
    if (cached_.empty()) return;
    const auto room = largest_brief - std::min(largest_brief, brief.size() + lead.size());
    shortened_ = shortened_ || cached_.size() > room;
    if (room > lead.size()) brief.append(lead).append(shorten(cached_, room));
  }

  [[nodiscard]] bool was_shortened() const { return shortened_; }

 private:
  std::string text_for(std::size_t section) {
    std::vector<std::string_view> parts = {general_};
    for (; section != 0; section = outline_.sections[section].parent)
      parts.emplace_back(outline_.sections[section].text);
    parts.emplace_back(outline_.sections[0].text);
    std::ranges::reverse(parts);
    std::ranges::transform(parts, parts.begin(), trim);
    std::erase(parts, "");

    // Equal shares, so that a long introduction cannot crowd out the task's own heading.
    Strings kept;
    for (const auto part : parts) {
      shortened_ = shortened_ || part.size() > budget_ / parts.size();
      kept.push_back(shorten(part, budget_ / parts.size()));
    }
    return join(kept, "\n\n");
  }

  const Outline& outline_;
  std::size_t budget_;
  std::string general_;
  std::optional<std::size_t> cached_section_;
  std::string cached_;
  bool shortened_ = false;
};

Draft read_whole_file(const Markdown& file, Strings& notices) {
  auto draft = read_markdown_task(file, {.end = file.lines().size()}, "1", notices);
  if (draft.spec.title.empty()) draft.spec.title = one_line(stem_of(file.path()));
  return draft;
}

Draft read_listed_task(const Markdown& file, const Outline& outline, const Outline::Task& task, Strings& notices) {
  const auto& first = file.lines()[task.lines.begin];
  if (const auto& heading = outline.sections[task.section].optional_heading; !heading.empty()) {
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

TaskList read_task_file(const SourceFile& file) {
  const Markdown markdown(file);
  DraftList list{.form = "a Markdown checklist", .source = file.path, .ordered = true};
  const auto outline = outline_of(markdown, list.notices);
  if (outline.tasks.empty()) {
    list.form = "one task in a Markdown file";
    list.drafts.push_back(read_whole_file(markdown, list.notices));
    return link_tasks(std::move(list));
  }

  Context context(outline);
  list.drafts.reserve(outline.tasks.size());
  for (const auto& task : outline.tasks) {
    auto& draft = list.drafts.emplace_back(read_listed_task(markdown, outline, task, list.notices));
    if (draft.left_out.empty()) context.append_to(draft.spec.brief, task.section);
  }
  if (context.was_shortened()) {
    list.notices.push_back(
        cat(markdown.origin(0), ": the text around the tasks is long, so their briefs get only its start."));
  }
  return link_tasks(std::move(list));
}

}  // namespace afk
