#include "intake/markdown.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <span>

#include "common/error.hpp"
#include "intake/cmark_tree.hpp"
#include "intake/html_lines.hpp"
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

/// For each line, whether it is a labelled line, or HTML that stands right above one.
std::vector<bool> lines_that_lead_to_a_label(const std::vector<std::string_view>& sources) {
  std::vector<bool> leads(sources.size() + 1);
  const auto is_html = [&](std::size_t at) {
    const auto text = trim(sources[at]);
    return (starts_with_tag(text) || text.starts_with("<!--")) && !leaves_comment_open(text);
  };
  for (auto at = sources.size(); at-- > 0;) {
    if (!is_html(at) && (at == 0 || !is_html(at - 1))) continue;
    leads[at] = (is_html(at) && leads[at + 1]) || labelled_line(without_outer_html(trim(sources[at])));
  }
  return leads;
}

/// In CommonMark, a tag makes HTML of all up to the next blank line, and that would hide boxes and labelled lines. So
/// the parser is told that the HTML ends with its line. Above a labelled line it is told that there is none, so that
/// the line stays with its box.
void confine_html(std::string& blocks, std::size_t begin, std::string_view source, bool leads_to_a_label) {
  const auto at = source.find_first_not_of(" \t>-+*_.)0123456789");
  if (at > longest_markers || source[at] != '<') return;
  const bool is_tag = starts_with_tag(source.substr(at));
  if (leads_to_a_label || (is_tag && !trim(source.substr(0, at)).empty())) {
    blocks.insert(begin + at, "x");
  } else if (is_tag) {
    blocks.insert(begin + at, leaves_comment_open(source) ? "<!-- " : "<? ?>");
  }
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
    if (type == CMARK_NODE_CODE_BLOCK) mark_code(node);
    if (type == CMARK_NODE_HTML_BLOCK) mark_html(node);
  }

  /// A labelled line between <code> and </code> is an example.
  void mark_labels_quoted_by_html() {
    std::vector<std::string_view> texts;
    texts.reserve(lines_.size());
    for (std::size_t at = 0; at < lines_.size(); ++at)
      texts.push_back(lines_[at].block == Block::code ? std::string_view() : visible_text(at, 0));
    const auto quoted = lines_quoted_by_html(texts);
    for (std::size_t at = 0; at < lines_.size(); ++at) {
      auto& line = lines_[at];
      if (quoted[at] && line.box == Box::none && (labelled_line(line.text) || label_named(line.text)))
        line.quoted = true;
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

  void mark_code(cmark_node* node) {
    static const RE2 fence(R"(^[ \t>]*(?:```|~~~))");
    const auto begin = begin_of(node);
    const auto end = end_of(node);
    const bool is_fenced_off = end > begin + 1 && RE2::PartialMatch(lines_[end - 1].source, fence);
    for (auto at = begin; at < end; ++at) mark(at, Block::code, at == begin).may_be_hidden = !is_fenced_off;
  }

  void mark_html(cmark_node* node) {
    const auto begin = begin_of(node);
    // The parser's own last line is wrong for HTML.
    const auto end = std::min(begin + lines_of(cmark_node_get_literal(node)).size(), lines_.size());
    const auto first = visible_text(begin, column_of(node));
    if (starts_verbatim_html(first) || (leaves_comment_open(first) && !lines_[end - 1].source.contains("-->"))) {
      for (auto at = begin; at < end; ++at) lines_[at].may_be_hidden = true;
      return;
    }
    hide_comments(begin, end);
    for (auto at = begin; at < end; ++at) mark_text(at, at == begin ? column_of(node) : 0, true);
  }

  void mark_text(std::size_t at, std::size_t column, bool starts_block) {
    const auto text = without_outer_html(visible_text(at, column));
    const bool is_markup = text.empty() && (starts_block || lines_[at].source.contains('<'));
    auto& line = mark(at, is_markup ? Block::other : Block::prose, starts_block);
    line.text = text;
    line.is_markup = is_markup;
  }

  void mark_prose(cmark_node* node, std::size_t end) {
    const auto begin = begin_of(node);
    hide_comments(begin, end);
    for (auto at = begin; at < end; ++at)
      mark_text(at, at == begin ? column_of(node) : lines_[at].source.find_first_not_of(" \t>"), at == begin);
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
  const auto leads_to_a_label = lines_that_lead_to_a_label(sources);
  for (const auto source : sources) {
    const auto body = lines_.size() < front_matter_.end ? "" : source;
    const auto begin = blocks.size();
    pieces += append_block_structure(blocks, body);
    confine_html(blocks, begin, body, leads_to_a_label[lines_.size()]);
    if (pieces > most_markdown_pieces) {
      refuse(origin(lines_.size()), ": the file has over 1,000,000 lines and markers of lists and quotes. Split it.");
    }
    lines_.push_back({.source = source});
  }
  Marker marker(*this);
  CmarkTree(blocks).walk([&](cmark_node* node, bool entering) { marker.visit(node, entering); });
  marker.mark_labels_quoted_by_html();
}

}  // namespace afk
