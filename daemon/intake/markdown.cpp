#include "intake/markdown.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <span>

#include "common/error.hpp"
#include "intake/cmark_tree.hpp"
#include "intake/labels.hpp"
#include "intake/markdown_inline.hpp"
#include "intake/source_text.hpp"

namespace afk {
namespace {

constexpr int deepest_nesting = 32;
constexpr std::size_t longest_markers = 400;
constexpr std::size_t most_markdown_pieces = 1'000'000;
constexpr auto no_position = std::string_view::npos;

/// How many lists, quotes and runs of emphasis these markers may open.
std::size_t count_markers(std::string_view markers) {
  std::size_t count = 0;
  for (std::size_t at = 0; at < markers.size(); ++at) {
    const bool repeats = at > 0 && markers[at] == markers[at - 1] && markers[at] != '>';
    if (!repeats && std::string_view(">-+*_.)").contains(markers[at])) ++count;
  }
  return count;
}

/// Only the block structure is wanted. cmark-gfm 0.29 takes quadratic time over some inline markup and over long runs
/// of markers, and some hundred bytes for each piece of markup. So it gets a copy without those, in which lines and
/// columns are the same. Returns how many pieces are left.
std::size_t append_block_structure(std::string& out, std::string_view line) {
  const auto markers = std::min(line.find_first_not_of(" \t>-+*_.)0123456789"), line.size());
  auto pieces = count_markers(line.substr(0, std::min(markers, longest_markers))) + (markers < line.size() ? 1 : 0);
  if (markers > longest_markers) {
    out.append(line.substr(0, longest_markers)).append(markers < line.size() ? "x\n" : "\n");
    return pieces;
  }
  // A fence, and the one later backtick that would make it none.
  const auto fence_end = std::min(line.find_first_not_of('`', markers), line.size());
  const auto unfences = fence_end - markers >= 3 ? line.find('`', fence_end) : no_position;
  out.append(line.substr(0, fence_end));
  for (auto at = fence_end; at < line.size(); ++at) {
    const char letter = line[at];
    bool is_hidden =
        letter == '[' || letter == ']' || letter == '*' || letter == '_' || letter == '&' || letter == '\\';
    if (letter == '`') is_hidden = at != unfences;
    if (letter == '!') is_hidden = at != markers + 1;
    if (letter == '<') is_hidden = at > markers && !line.substr(at).starts_with("</");
    if (letter == '<' && !is_hidden) ++pieces;
    out += is_hidden ? 'x' : letter;
  }
  out += '\n';
  return pieces;
}

void take_box(Line& line) {
  const auto close = line.text.substr(0, 4).find(']');
  if (!line.text.starts_with('[') || close == no_position) return;
  const auto mark = trim(line.text.substr(1, close - 1));
  const auto rest = line.text.substr(close + 1);
  if (!mark.empty() && (rest.starts_with('(') || rest.starts_with('['))) return;
  if (mark.empty()) line.box = Box::open;
  if (mark == "x" || mark == "X") line.box = Box::ticked;
  if (mark == "-" || mark == "~" || mark == "/") line.box = Box::unclear;
  if (line.box != Box::none) line.text = rest.substr(std::min(rest.find_first_not_of(" \t"), rest.size()));
}

std::optional<std::string_view> hashed_heading(std::string_view text) {
  const auto hashes = std::min(text.find_first_not_of('#'), text.size());
  if (hashes == 0 || (hashes < text.size() && text[hashes] != ' ' && text[hashes] != '\t')) return std::nullopt;
  const auto unclosed = text.substr(0, text.find_last_not_of('#') + 1);
  return trim((unclosed.ends_with(' ') ? unclosed : text).substr(hashes));
}

/// A tag makes HTML of all up to the next blank line. Where that would hide boxes or headings, each line that starts
/// with a tag becomes a comment, which ends with its line. Returns whether any did.
bool end_html_before_boxes(const CmarkTree& tree, const std::vector<Line>& lines, std::string& blocks) {
  static const RE2 tag(R"(^[ \t]*</?[a-zA-Z])");
  static const RE2 verbatim(R"((?i)^[ \t]*<(?:[!?]|(?:pre|script|style|textarea)\b))");
  static const RE2 box_or_heading(R"(^[ \t]*(?:(?:[-*+]|\d+[.)])?[ \t]*\[.?\]|#{1,6} ))");
  const auto may_be_a_task = [](const Line& line) { return RE2::PartialMatch(line.source, box_or_heading); };
  std::vector<bool> is_tag;
  tree.walk([&](cmark_node* node, bool /*entering*/) {
    if (cmark_node_get_type(node) != CMARK_NODE_HTML_BLOCK) return;
    const auto begin = static_cast<std::size_t>(cmark_node_get_start_line(node) - 1);
    const auto size = std::min(lines_of(cmark_node_get_literal(node)).size(), lines.size() - begin);
    const auto block = std::span(lines).subspan(begin, size);
    if (RE2::PartialMatch(lines[begin].source, verbatim) || std::ranges::none_of(block, may_be_a_task)) return;
    is_tag.resize(lines.size());
    for (auto at = begin; at < begin + size; ++at)
      is_tag[at] = RE2::PartialMatch(lines[at].source, tag) && !RE2::PartialMatch(lines[at].source, verbatim);
  });
  if (is_tag.empty()) return false;
  std::string mended;
  std::size_t at = 0;
  for (const auto line : lines_of(blocks)) {
    const bool ends_here = at < is_tag.size() && is_tag[at++];
    mended.append(ends_here ? line.substr(0, line.find('<')) : line).append(ends_here ? "<!-- -->\n" : "\n");
  }
  blocks = std::move(mended);
  return true;
}

}  // namespace

bool is_written_as_box(std::string_view line) {
  static const RE2 box(R"(^[ \t>]*(?:[-*+]|\d{1,9}[.)])[ \t]+\[[ xX~/-]?\](?:[^(\[]|$))");
  return RE2::PartialMatch(line, box);
}

std::string_view dedented(std::string_view line, std::size_t indent) {
  for (std::size_t column = 0; column < indent && (line.starts_with(' ') || line.starts_with('\t'));) {
    column = line[0] == '\t' ? column + 4 - column % 4 : column + 1;
    line.remove_prefix(1);
  }
  return line;
}

/// Writes what each node of the tree says onto the lines that it covers.
class Markdown::Marker {
 public:
  explicit Marker(Markdown& file) : file_(file), lines_(file.lines_) {}

  void visit(cmark_node* node, bool entering) {
    const auto type = cmark_node_get_type(node);
    if (type == CMARK_NODE_ITEM) depth_ += entering ? 1 : -1;
    if (type == CMARK_NODE_BLOCK_QUOTE) quotes_ += entering ? 1 : -1;
    if (depth_ + quotes_ > deepest_nesting) {
      refuse(file_.origin(begin_of(node)), ": lists and quotes nest over ", deepest_nesting, " deep. Flatten them.");
    }
    if (!entering) return;
    if (type == CMARK_NODE_PARAGRAPH) mark_prose(node, end_of(node));
    if (type == CMARK_NODE_HEADING) mark_heading(node);
    if (type == CMARK_NODE_CODE_BLOCK) {
      for (auto at = begin_of(node); at < end_of(node); ++at) mark(at, Block::code, at == begin_of(node));
    }
  }

 private:
  static std::size_t begin_of(cmark_node* node) {
    return static_cast<std::size_t>(cmark_node_get_start_line(node) - 1);
  }
  static std::size_t column_of(cmark_node* node) {
    return static_cast<std::size_t>(cmark_node_get_start_column(node) - 1);
  }
  [[nodiscard]] std::size_t end_of(cmark_node* node) const {
    return std::clamp(static_cast<std::size_t>(cmark_node_get_end_line(node)), begin_of(node) + 1, lines_.size());
  }

  [[nodiscard]] std::size_t offset_of(std::size_t at) const {
    return static_cast<std::size_t>(lines_[at].source.data() - file_.source_.data());
  }

  [[nodiscard]] std::string_view visible_text(std::size_t at, std::size_t column) const {
    const auto whole = std::string_view(file_.visible_).substr(offset_of(at), lines_[at].source.size());
    return trim(whole.substr(std::min(column, whole.size())));
  }

  void hide_comments(std::size_t begin, std::size_t end) {
    const auto size = offset_of(end - 1) + lines_[end - 1].source.size() - offset_of(begin);
    const auto text = std::string_view(file_.source_).substr(offset_of(begin), size);
    if (text.contains("<!--") || text.contains('`'))
      without_comments(text).copy(&file_.visible_[offset_of(begin)], size);
  }

  Line& mark(std::size_t at, Block block, bool starts_block) {
    return lines_[at] = {.source = lines_[at].source,
                         .block = block,
                         .starts_block = starts_block,
                         .quoted = quotes_ > 0,
                         .depth = depth_};
  }

  void mark_prose(cmark_node* node, std::size_t end) {
    const auto begin = begin_of(node);
    hide_comments(begin, end);
    for (auto at = begin; at < end; ++at) {
      auto& line = mark(at, Block::prose, at == begin);
      line.text = visible_text(at, at == begin ? column_of(node) : line.source.find_first_not_of(" \t>"));
    }
    auto* parent = cmark_node_parent(node);
    if (cmark_node_get_type(parent) == CMARK_NODE_ITEM && cmark_node_previous(node) == nullptr) {
      lines_[begin].item_end = std::max(end_of(parent), end);
      lines_[begin].item_indent = column_of(node);
      take_box(lines_[begin]);
    }
  }

  void mark_heading(cmark_node* node) {
    const auto begin = begin_of(node);
    hide_comments(begin, begin + 1);
    auto text = hashed_heading(visible_text(begin, column_of(node)));
    if (!text) {
      auto underline = begin + 1;
      while (underline < end_of(node) && lines_[underline].source.find_first_not_of(" \t>=-") != no_position)
        ++underline;
      text = visible_text(begin, column_of(node));
      // People who put a rule right under "Status: done" do not mean a heading.
      const auto labelled = labelled_line(*text);
      if (underline > begin + 1 || depth_ > 0 || (labelled && !labelled->value.empty())) {
        return mark_prose(node, underline);
      }
    }
    auto& line = mark(begin, Block::heading, true);
    line.text = *text;
    line.heading_level = cmark_node_get_heading_level(node);
  }

  Markdown& file_;
  std::vector<Line>& lines_;
  int depth_ = 0;
  int quotes_ = 0;
};

Markdown::Markdown(const SourceFile& file) : path_(file.path), source_(text_of(file)), visible_(source_) {
  const auto sources = lines_of(source_);
  front_matter_ = read_front_matter(sources, path_);
  std::string blocks;
  lines_.reserve(sources.size());
  std::size_t pieces = 0;
  for (const auto source : sources) {
    pieces += append_block_structure(blocks, lines_.size() < front_matter_.end ? "" : source);
    if (pieces > most_markdown_pieces) {
      refuse(origin(lines_.size()), ": the file has over 1,000,000 lines and markers of lists and quotes. Split it.");
    }
    lines_.push_back({.source = source});
  }
  Marker marker(*this);
  CmarkTree tree(blocks);
  if (end_html_before_boxes(tree, lines_, blocks)) tree = CmarkTree(blocks);
  tree.walk([&](cmark_node* node, bool entering) { marker.visit(node, entering); });
}

}  // namespace afk
