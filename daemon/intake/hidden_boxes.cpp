#include "intake/hidden_boxes.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "common/error.hpp"

namespace afk {
namespace {

constexpr std::size_t indent_of_code = 4;

std::size_t columns_of_indent(std::string_view line) {
  std::size_t columns = 0;
  for (const char letter : line.substr(0, line.find_first_not_of(" \t")))
    columns += letter == '\t' ? 4 - columns % 4 : 1;
  return columns;
}

bool has_a_written_box(std::span<const Line> lines) {
  return std::ranges::any_of(lines, is_written_as_box, &Line::source);
}

/// From this line to the end of its paragraph or block of code.
std::span<const Line> rest_of_block(std::span<const Line> lines, std::size_t begin) {
  auto end = begin + 1;
  while (end < lines.size() && lines[end].block == lines[begin].block && !lines[end].starts_block) ++end;
  return lines.subspan(begin, end - begin);
}

bool is_at_top_level(const Line& line) { return line.depth == 0 && !line.quoted; }

void refuse_open_fence(const Markdown& file) {
  static const RE2 fence(R"(^ {0,3}(```+|~~~+))");
  const auto& lines = file.lines();
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const auto& line = lines[at];
    std::string mark;
    if (line.block != Block::code || !line.starts_block || !is_at_top_level(line) ||
        !RE2::PartialMatch(line.source, fence, &mark))
      continue;
    const auto block = rest_of_block(lines, at);
    if (has_a_written_box(block) && !trim(block.back().source).starts_with(mark))
      refuse(file.origin(at), ": this code block is never closed, and hides the boxes under it. End it with ", mark,
             '.');
  }
}

void refuse_open_comment(const Markdown& file) {
  const auto& lines = file.lines();
  bool has_box_below = false;
  for (auto at = lines.size(); at-- > file.front_matter().end && !lines[at].source.contains("-->");) {
    if (lines[at].block != Block::other) return;
    if (has_box_below && trim(lines[at].source).starts_with("<!--"))
      refuse(file.origin(at), ": this comment is never closed, and hides the boxes under it. End it with -->.");
    has_box_below = has_box_below || is_written_as_box(lines[at].source);
  }
}

/// Empty for a line that is a box, or that is plain text.
std::string_view hiding_place(const Line& line) {
  if (line.quoted) return "a quotation";
  if (line.block == Block::code) return "a code block, fenced or indented";
  return line.block == Block::other ? "HTML or a comment" : "";
}

bool has_box_in_a_cell(const Line& line) {
  static const RE2 cell(R"(^(?:[^`]|`[^`]*`)*?(?:\||<td[^<>]*>)\s*(?:[-*+] +)?\[[ xX]\](?:[^(\[]|$))");
  return line.block == Block::prose && line.source.contains('[') && RE2::PartialMatch(line.source, cell);
}

/// "A - [ ] B" and "Store [x]", but not "Parse [x] marks".
bool has_box_in_mid_line(const Line& line) {
  static const RE2 box(R"(^(?:[^`]|`[^`]*`)*?(?:[\pL\pN]|`[^`]*`)[^\s`<>]*\s+)"
                       R"((?:[-*+] +\[[ xX]\]\s|[*_]*\[[ xX]\][*_]*(?:\.?$|\s+[\p{Lu}\p{Lo}]))|^[*_]+\[[ xX]\])");
  return line.block == Block::prose && line.text.contains('[') && RE2::PartialMatch(line.text, box);
}

}  // namespace

std::optional<std::string> with_lists_unindented(const Markdown& file, Strings& notices) {
  const auto& lines = file.lines();
  const bool has_tasks = std::ranges::any_of(lines, is_box) || has_task_headings(file);
  std::vector<std::size_t> indents;
  bool is_after_prose = false;
  bool has_warned = false;
  for (auto at = file.front_matter().end; at < lines.size();) {
    const auto& line = lines[at];
    const auto indent = columns_of_indent(line.source);
    const bool is_code = line.block == Block::code;
    const bool may_be_list = indent >= indent_of_code && is_at_top_level(line) &&
                             (is_code || (line.block == Block::prose && is_written_as_box(line.source)));
    const auto block = is_code || may_be_list ? rest_of_block(lines, at) : std::span(&line, 1);
    // Under a sentence it may be an example, unless it is all the list that there is.
    if (may_be_list && has_a_written_box(block) && (!is_after_prose || !has_tasks)) {
      indents.resize(lines.size());
      std::ranges::fill(std::span(indents).subspan(at, block.size()), indent);
      if (is_after_prose && !std::exchange(has_warned, true))
        notices.push_back(
            cat(file.origin(at), ": these indented boxes are read as tasks. Fence them if they are an example."));
    }
    if (!line.is_blank()) is_after_prose = line.block == Block::prose;
    at += block.size();
  }
  if (indents.empty()) return std::nullopt;
  std::string text;
  for (std::size_t at = 0; at < lines.size(); ++at) text.append(dedented(lines[at].source, indents[at])) += '\n';
  return text;
}

void report_hidden_boxes(const Markdown& file, const Outline& outline, Strings& notices) {
  refuse_open_fence(file);
  refuse_open_comment(file);
  struct Hidden {
    std::size_t first = 0;
    std::size_t count = 0;
  };
  std::map<std::string_view, Hidden> places;
  std::span tasks(outline.tasks);
  for (auto at = file.front_matter().end; at < file.lines().size(); ++at) {
    while (!tasks.empty() && tasks.front().lines.end <= at) tasks = tasks.subspan(1);
    const auto& line = file.lines()[at];
    // What is indented under a box would be no task anyway.
    const bool is_under_a_box =
        !tasks.empty() && tasks.front().lines.start == TaskLines::Start::box && tasks.front().lines.begin <= at;
    auto place = !is_under_a_box && is_written_as_box(line.source) ? hiding_place(line) : "";
    if (has_box_in_mid_line(line)) place = "the middle of a line";
    if (has_box_in_a_cell(line)) place = "a table";
    if (!place.empty()) ++places.try_emplace(place, Hidden{at}).first->second.count;
  }
  for (const auto& [place, hidden] : places) {
    notices.push_back(cat(file.origin(hidden.first), ": this box is in ", place, ", so it does not count",
                          hidden.count > 1 ? cat(", like ", hidden.count - 1, " more") : "", '.'));
  }
}

}  // namespace afk
