#include "intake/markdown_task.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "intake/blockers.hpp"
#include "intake/html_lines.hpp"
#include "intake/ids.hpp"
#include "intake/labels.hpp"
#include "intake/markdown_inline.hpp"
#include "intake/markdown_options.hpp"
#include "intake/near_labels.hpp"
#include "intake/source_text.hpp"
#include "intake/statuses.hpp"

namespace afk {
namespace {

using Start = TaskLines::Start;

/// The words that name a task, and the lines that they take.
struct Title {
  std::string text;
  std::size_t begin = 0;
  std::size_t end = 0;
};

std::size_t indent_of(const Markdown& file, TaskLines task) {
  return task.start == Start::box ? file.lines()[task.begin].item_indent : 0;
}

std::string brief_of(const Markdown& file, TaskLines task) {
  const auto indent = indent_of(file, task);
  std::string brief;
  for (auto at = task.begin; at < task.end; ++at) {
    const auto source = file.lines()[at].source;
    const bool is_box = task.start == Start::box && at == task.begin;
    brief.append(is_box ? trim(source.substr(source.find(']', indent) + 1)) : dedented(source, indent)) += '\n';
  }
  brief.erase(brief.find_last_not_of(" \t\n") + 1);
  return brief;
}

Title title_of_file(const Markdown& file, const std::vector<bool>& tracking) {
  Title title;
  for (const auto& field : file.front_matter().fields) {
    if (lower(field.key) == "title") title.text = join(field.values, " ");
  }
  for (std::size_t at = 0; at < file.lines().size(); ++at) {
    const auto& line = file.lines()[at];
    if (line.block != Block::heading || line.quoted || line.text.empty() || tracking[at]) continue;
    // Under a title in the front matter, "## Description" is only a section.
    return title.text.empty() || line.heading_level == 1 ? Title{std::string(line.text), at, at + 1} : title;
  }
  return title;
}

/// Takes "(blocked by 1, 2)" and a trailing "Blocked by: 1" out of a title, and points out other mentions.
void take_blockers(Title& title, Draft& draft, const std::string& origin, Strings& notices) {
  static const RE2 mention(
      R"((?i)`[^`]*`|((?:^|\s+)[*_]*[(\[][*_]*(?:blocked[ -]by|depends[ -]on)[*_]*:?[*_]*\s+([^()\[\]]+)[)\]](?:[*_.]*$|[*_]*))|)"
      R"(([\s,;.—–-]+[*_]*(?:blocked by|depends on)[*_]*:[*_]*\s+(.+)$))");
  static const RE2 may_have_one(R"((?i)blocked|depends|wait|\()");
  if (!RE2::PartialMatch(title.text, may_have_one)) return;
  std::string kept;
  std::string unread;
  re2::StringPiece rest(title.text);
  std::array<re2::StringPiece, 5> found;
  while (mention.Match(rest, 0, rest.size(), RE2::UNANCHORED, found.data(), found.size())) {
    const auto before = rest.substr(0, static_cast<std::size_t>(found[0].data() - rest.data())).as_string();
    const auto names = found[2].as_string() + found[4].as_string();
    const bool firm = !names.empty() && (says_none(names) || starts_with_reference(names));
    if (!names.empty()) draft.mentions.push_back({names, origin, firm});
    kept += firm ? before : before + found[0].as_string();
    unread += before;
    rest.remove_prefix(before.size() + found[0].size());
  }
  notice_buried_blockers(unread + rest.as_string(), cat(origin, ": ", advice_for_buried_blockers), draft, notices);
  title.text = trim(kept + rest.as_string());
}

Title title_of_box(const Markdown& file, TaskLines task, const std::vector<bool>& tracking) {
  Title title{std::string(file.lines()[task.begin].text), task.begin, task.begin + 1};
  for (; title.end < task.end && !tracking[title.end - task.begin]; ++title.end) {
    const auto& line = file.lines()[title.end];
    // A line that starts in lower case is the same sentence, wrapped.
    const bool wrapped = title.text.empty() || (!line.text.empty() && line.text[0] >= 'a' && line.text[0] <= 'z');
    if (line.block != Block::prose || line.starts_block || !wrapped || labelled_line(line.text)) break;
    title.text.append(title.text.empty() ? "" : " ").append(line.text);
  }
  return title;
}

/// A heading is ticked by a mark of its own, or when all the boxes under it are.
bool take_tick(const Markdown& file, TaskLines task, Title& title) {
  static const RE2 tick(
      R"((?i)\s*(?:\[x\]|[✅✔✓]\x{FE0F}?(?:\s*(?:done|completed?)$)?|[(\[](?:done|completed?)[)\]]))");
  static const RE2 empty_box(R"(\s*\[ \])");
  // "Parse [x] marks" is about a tick.
  static const RE2 within_words(R"(\pL (?:\[[xX ]\]|[✅✔✓]\x{FE0F}?|[(\[](?i:done|completed?)[)\]]) (\p{Ll}+))");
  std::string next;
  if (!RE2::PartialMatch(title.text, within_words, &next) || progress_of(next) == StatusMeaning::done) {
    RE2::Replace(&title.text, empty_box, "");
    if (RE2::GlobalReplace(&title.text, tick, "") > 0) return true;
  }
  bool any_ticked = false;
  for (auto at = task.begin; at < task.end; ++at) {
    const auto box = file.lines()[at].box;
    if (box == Box::open || box == Box::unclear) return false;
    any_ticked = any_ticked || box == Box::ticked;
  }
  return any_ticked;
}

std::string identity_of(const Markdown& file, TaskLines task, const Title& title, const std::string& id,
                        const std::vector<bool>& tracking) {
  // In a checklist, a number that equals the position does so by chance.
  std::string identity(without_number(trim(title.text), task.start == Start::box ? "" : id));
  for (auto at = task.begin; at < task.end; ++at) {
    const auto& line = file.lines()[at];
    if (tracking[at - task.begin] || (at >= title.begin && at < title.end)) continue;
    auto text = line.text;
    if (line.block == Block::code || line.block == Block::other) {
      text = dedented(line.source, indent_of(file, task));
      text = text.substr(0, text.find_last_not_of(" \t") + 1);
    } else if (line.source.contains('`') || starts_with_tag(trim(line.source))) {
      // Tags, and the later lines of a code span, are missing from `text`.
      text = trim(line.source.substr(line.box == Box::none ? line.item_indent : line.source.find(']') + 1));
    }
    const bool is_rule = line.block == Block::other && text.find_first_not_of(" -=*_") == std::string_view::npos;
    if (!text.empty() && !is_rule) identity.append("\n").append(text);
  }
  return identity;
}

/// Its boxes, and the items of a list under a heading such as "Acceptance criteria".
Strings criteria_of(const Markdown& file, TaskLines task) {
  static const RE2 announces(R"((?i)^\W*(acceptance|done when|definition of done|success criteria))");
  Strings criteria;
  bool is_in_the_list = false;
  for (auto at = task.begin + (task.start == Start::file ? 0 : 1); at < task.end && criteria.size() < most_criteria;
       ++at) {
    const auto& line = file.lines()[at];
    if (line.quoted || (line.block != Block::prose && line.block != Block::heading)) continue;
    if (line.box != Box::none || (is_in_the_list && line.starts_item())) {
      criteria.push_back(one_line(line.text, 300));
    } else if (line.starts_block) {
      is_in_the_list = RE2::PartialMatch(line.text, announces) ||
                       (is_in_the_list && line.block == Block::prose && !labelled_line(line.text));
    }
  }
  return criteria;
}

}  // namespace

Draft read_markdown_task(const Markdown& file, TaskLines task, std::string id, Strings& notices) {
  Draft draft{.spec = {.id = std::move(id), .brief = brief_of(file, task), .origin = file.origin(task.begin)}};
  auto& spec = draft.spec;
  check_brief_size(spec.brief.size(), spec.origin);
  auto tracking = read_markdown_options(file, {task.start, task.begin, std::min(task.end, task.steps)}, draft, notices);
  tracking.resize(task.end - task.begin);

  const auto& first = file.lines()[task.begin];
  Title title;
  if (task.start == Start::file) {
    title = title_of_file(file, tracking);
  } else if (task.start == Start::box) {
    title = title_of_box(file, task, tracking);
    spec.done = spec.done || first.box == Box::ticked;
  } else {
    title = {std::string(first.text), task.begin, task.begin + 1};
    spec.done = take_tick(file, task, title) || spec.done;
  }
  take_blockers(title, draft, file.origin(title.begin), notices);
  static const RE2 crossed_off(R"((?i)~~.*~~|(?:\[x\]|[✅✔✓]).*|.*(?:[✅✔✓]\x{FE0F}?|[(\[](?:done|completed)[)\]]))");
  if (!spec.done && draft.left_out.empty() && RE2::FullMatch(title.text, crossed_off)) {
    notices.push_back(cat(file.origin(title.begin), ": this title looks crossed off, but the task counts as open. ",
                          task.start == Start::box ? "Tick its box" : "Add \"Status: done\"", " if it is not."));
  }
  spec.title = title_from(title.text);
  if (task.start == Start::heading) spec.title = std::string(without_number(spec.title, spec.id));
  spec.identity = identity_of(file, task, title, spec.id, tracking);
  spec.criteria = criteria_of(file, task);
  return draft;
}

}  // namespace afk
