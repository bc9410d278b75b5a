#include "intake/checklist_outline.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <span>

#include "intake/labels.hpp"
#include "intake/source_text.hpp"
#include "intake/task_graph.hpp"

namespace afk {
namespace {

/// For a line such as "**Backend**" or "Optional:", which people use in place of a heading.
constexpr int caption_level = 7;

/// The N of "Task N: ...", or nothing.
std::string task_number(const Line& line) {
  static const RE2 task(
      R"((?i)^(?:\[[ x]\]|[^\pL\pN])*task[ -]*#?(\d+(?:\.\d+)*[a-z]?)[*_]*(?:\s*[:—–]|[.)]?$|[.)]\s|\s+-\s))");
  std::string number;
  if (is_heading(line)) RE2::PartialMatch(line.text, task, &number);
  return number;
}

/// "Future work" is; "Optional chaining" is work.
bool is_optional(std::string_view heading) {
  static const RE2 optional(
      R"((?i)^\PL*(?:(?:phase|part|priority|p)\s*\d\PL*)?(?:optional|future|nice[ -]to[ -]haves?|out[ -]of[ -]scope|)"
      R"((?:won['’]?t|will not)[ -]?(?:do|fix|have)|not (?:doing|planned)|non[ -]goals?))"
      R"((?:\s+(?:work|tasks?|items?|ideas?|features?|enhancements?|improvements?|extras?|goals?|plans?|steps?|)"
      R"(considerations?|extensions?|phases?|releases?|versions?))?(?:\PL*$|\s*[(/&:,—–]|\s+(?:-|and|or)\s))"
      R"(|[(\[](?:optional|future|nice[ -]to[ -]have)[)\]]\PL*$)");
  return RE2::PartialMatch(heading, optional);
}

bool is_caption(const Line& line) {
  if (line.block != Block::prose || line.depth > 0 || line.quoted || !line.starts_block) return false;
  return line.text.ends_with(':') || (line.text.starts_with("**") && line.text.ends_with("**"));
}

/// An issue's body: it has boxes, but only to say when its one task is done.
bool has_only_criteria(const std::vector<Line>& lines) {
  static const RE2 criteria(R"((?i)^\PL*(?:acceptance criteria|definition of done|blocked by)\PL*$)");
  int criteria_level = 0;
  for (const auto& line : lines) {
    if (is_heading(line) && (criteria_level == 0 || line.heading_level <= criteria_level)) {
      criteria_level = RE2::PartialMatch(line.text, criteria) ? line.heading_level : 0;
    }
    if (is_box(line) && criteria_level == 0) return false;
  }
  return true;
}

/// Markdown takes "-[ ] a" and "- [✓] a" for text, where their author meant a task.
void notice_false_boxes(const Markdown& file, Strings& notices) {
  static const RE2 like_a_box(
      R"(^[\s\x{3000}]*(?:(?:[-*+•–]|\d+[.)])\s*)?)"
      R"((?:\\?[\[［][\s\x{3000}]*(?:[xXхХ✓✔✅×vVoO>!?*]|(?i:done|todo|wip))?[\s\x{3000}]*\\?[\]］]|[☐☑☒⬜])(?:\s|\pL))");
  std::size_t count = 0;
  std::size_t first = 0;
  for (std::size_t at = 0; at < file.lines().size(); ++at) {
    const auto& line = file.lines()[at];
    if (line.text.empty() || line.quoted || line.box != Box::none || !task_number(line).empty()) continue;
    if (RE2::PartialMatch(line.text, like_a_box) && count++ == 0) first = at;
  }
  if (count == 0) return;
  notices.push_back(cat(file.origin(first), ": this looks like a box, but is read as text",
                        count > 1 ? cat(", like ", count - 1, " more") : "", ". Write \"- [ ] \" or \"- [x] \"."));
}

/// Among "### Task 1:" headings, one that is typed otherwise would become part of the task above it.
void notice_false_task_headings(const Markdown& file, Strings& notices) {
  static const RE2 heading(R"((?i)^\PL*(?:task|taks|tsak)[ -]*#?\d+(?:[\s:*_]|$))");
  static const RE2 prose(R"((?i)^[#*_ ]*task[ -]*#?\d+[*_]*:)");
  for (std::size_t at = 0; at < file.lines().size(); ++at) {
    const auto& line = file.lines()[at];
    if (line.depth > 0 || line.quoted || !task_number(line).empty()) continue;
    if (RE2::PartialMatch(line.text, is_heading(line) ? heading : prose))
      notices.push_back(cat(file.origin(at), ": this starts no task. If it should, write \"### Task N: title\"."));
  }
}

/// "Optional" above a box, as a plain line, an item or a <summary>.
void notice_false_optional_headings(const Markdown& file, Strings& notices) {
  const auto& lines = file.lines();
  for (std::size_t at = 0, above = 0; at < lines.size(); ++at) {
    if (lines[at].text.empty()) continue;
    const auto& line = lines[above];
    if (is_box(lines[at]) && line.block == Block::prose && line.box == Box::none && line.text.size() < 30 &&
        !is_caption(line) && is_optional(line.text)) {
      notices.push_back(cat(file.origin(above), ": ", in_quotes(line.text),
                            " is no heading, so it leaves out no box. Start it with \"## \" if it should."));
    }
    above = at;
  }
}

class Outliner {
 public:
  Outliner(const Markdown& file, std::span<const Outline::Task> groups, bool by_headings, Strings& notices)
      : file_(file),
        lines_(file.lines()),
        groups_(groups),
        by_groups_(!groups.empty()),
        by_headings_(by_headings),
        notices_(notices) {}

  Outline read() && {
    outline_.sections.emplace_back();
    for (const auto& field : file_.front_matter().fields) notice_if_option(field.begin, label_named(field.key));
    for (auto at = file_.front_matter().end; at < lines_.size();) {
      const auto& line = lines_[at];
      if (!groups_.empty() && groups_.front().lines.begin == at) {
        at = add_group(groups_.front());
        groups_ = groups_.subspan(1);
      } else if (auto number = task_number(line); !number.empty()) {
        close_sections(line.heading_level);
        at = add_task({TaskLines::Start::heading, at, section_end(at)}, std::move(number));
      } else if (!by_headings_ && !by_groups_ && is_box(line)) {
        at = add_task({TaskLines::Start::box, at, line.item_end}, cat(outline_.tasks.size() + 1));
      } else {
        add_text(at++);
      }
    }
    if (!stray_boxes_.empty()) {
      notices_.push_back(
          cat(file_.origin(stray_boxes_.front()), ": ",
              stray_boxes_.size() == 1 ? "this box is" : cat("this box and ", stray_boxes_.size() - 1, " more are"),
              " not among the numbered steps, and so context and not work."));
    }
    return std::move(outline_);
  }

 private:
  [[nodiscard]] std::size_t section_end(std::size_t heading) const {
    auto at = heading + 1;
    while (at < lines_.size() &&
           !(is_heading(lines_[at]) && lines_[at].heading_level <= lines_[heading].heading_level)) {
      ++at;
    }
    return at;
  }

  void close_sections(int level) {
    while (outline_.sections[current_].level >= level) current_ = outline_.sections[current_].parent;
  }

  void open_section(const Line& line, int level) {
    close_sections(level);
    auto heading = is_optional(line.text) ? in_quotes(line.text) : outline_.sections[current_].optional_heading;
    outline_.sections.push_back({.parent = current_, .level = level, .optional_heading = std::move(heading)});
    current_ = outline_.sections.size() - 1;
  }

  std::size_t add_task(TaskLines lines, std::string id) {
    check_task_count(outline_.tasks.size() + 1, file_.origin(lines.begin));
    outline_.tasks.push_back({lines, std::move(id), current_, outline_.sections[current_].optional_heading});
    for (auto at = current_; !outline_.sections[at].has_tasks; at = outline_.sections[at].parent) {
      outline_.sections[at].has_tasks = true;
    }
    return lines.end;
  }

  std::size_t add_group(const Outline::Task& group) {
    const auto& first = lines_[group.lines.begin];
    if (is_heading(first)) close_sections(first.heading_level);
    const auto end = add_task(group.lines, group.id);
    if (is_heading(first) && is_optional(first.text)) outline_.tasks.back().optional_heading = in_quotes(first.text);
    return end;
  }

  void add_text(std::size_t at) {
    const auto& line = lines_[at];
    const bool in_caption = outline_.sections[current_].level == caption_level;
    if (is_heading(line)) open_section(line, line.heading_level);
    if (is_caption(line) && (in_caption || is_optional(line.text))) open_section(line, caption_level);
    if (by_groups_) {
      if (is_box(line)) stray_boxes_.push_back(at);
    } else if (is_box(line)) {
      notices_.push_back(cat(file_.origin(at), ": this box is under no \"Task N:\" heading, so it is not scheduled."));
    } else if (const auto labelled = labelled_line(line.text); labelled && !labelled->value.empty()) {
      notice_if_option(at, labelled->label);
    }
    auto& text = outline_.sections[current_].text;
    if (!line.is_blank() || !text.ends_with("\n\n")) text.append(line.is_blank() ? "" : line.source) += '\n';
  }

  void notice_if_option(std::size_t at, std::optional<Label> label) {
    if (!label || label == Label::dependencies) return;
    notices_.push_back(cat(file_.origin(at), ": this line belongs to no task, so it sets nothing. ",
                           by_headings_ ? "Put it under a task's heading" : "Indent it under a box", " if it should."));
  }

  const Markdown& file_;
  const std::vector<Line>& lines_;
  /// Those not yet reached.
  std::span<const Outline::Task> groups_;
  bool by_groups_;
  bool by_headings_;
  Strings& notices_;
  Outline outline_;
  std::vector<std::size_t> stray_boxes_;
  std::size_t current_ = 0;
};

}  // namespace

bool is_heading(const Line& line) { return line.block == Block::heading && line.depth == 0 && !line.quoted; }
bool is_box(const Line& line) { return line.box != Box::none && !line.quoted; }

bool has_task_headings(const Markdown& file) {
  return std::ranges::any_of(file.lines(), [](const Line& line) { return !task_number(line).empty(); });
}

std::optional<std::string> with_headings_mended(const Markdown& file) {
  static const RE2 cramped(R"((#{1,6})(\pL\pL.*))");
  const auto is_cramped = [](const Line& line) {
    return line.block == Block::prose && line.source.starts_with('#') && RE2::FullMatch(line.source, cramped);
  };
  const auto& lines = file.lines();
  // Elsewhere it may as well be a tag or a comment, and no task depends on the reading.
  const auto first =
      std::ranges::find_if(lines, [&](const Line& line) { return is_cramped(line) && is_optional(line.text); });
  if (first == lines.end()) return std::nullopt;
  std::string text;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    std::string source(line->source);
    if (line >= first && is_cramped(*line)) RE2::Replace(&source, cramped, R"(\1 \2)");
    text.append(source) += '\n';
  }
  return text;
}

Outline outline_of(const Markdown& file, const std::vector<Outline::Task>& groups, Strings& notices) {
  const auto& lines = file.lines();
  notice_false_boxes(file, notices);
  notice_false_optional_headings(file, notices);
  const bool by_headings = has_task_headings(file);
  if (by_headings) notice_false_task_headings(file, notices);
  if (by_headings || !groups.empty() || !has_only_criteria(lines)) {
    return Outliner(file, groups, by_headings, notices).read();
  }
  if (const auto box = std::ranges::find_if(lines, is_box); box != lines.end()) {
    notices.push_back(cat(file.origin(static_cast<std::size_t>(box - lines.begin())),
                          ": all the boxes are acceptance criteria, so the file is one task."));
  }
  return {};
}

}  // namespace afk
