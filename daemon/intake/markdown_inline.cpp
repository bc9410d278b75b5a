#include "intake/markdown_inline.hpp"

#include <algorithm>
#include <unordered_map>

#include "common/text.hpp"
#include "intake/cmark_tree.hpp"

namespace afk {
namespace {

constexpr auto nowhere = std::string_view::npos;

std::size_t run_end(std::string_view text, std::size_t at) {
  return std::min(text.find_first_not_of('`', at), text.size());
}

/// Reports code spans and comments from left to right, as each hides the other's delimiters.
template <class OnSpan, class OnComment>
void scan(std::string_view text, OnSpan on_span, OnComment on_comment) {
  // Knowing that no closer is left keeps unmatched openers from costing a search each.
  std::unordered_map<std::size_t, std::size_t> last_run_of_length;
  for (auto at = text.find('`'); at != nowhere; at = text.find('`', run_end(text, at))) {
    last_run_of_length[run_end(text, at) - at] = at;
  }
  const auto last_comment_end = text.rfind("-->");

  for (auto at = text.find_first_of("`<\\"); at != nowhere; at = text.find_first_of("`<\\", at)) {
    const auto begin = at;
    if (text[at] == '`') {
      at = run_end(text, at);
      const auto length = at - begin;
      if (last_run_of_length[length] <= begin) continue;
      auto close = text.find('`', at);
      while (run_end(text, close) - close != length) close = text.find('`', run_end(text, close));
      on_span(CodeSpan{begin, close + length, trim(text.substr(at, close - at))});
      at = close + length;
    } else if (text.substr(at).starts_with("<!--") && last_comment_end != nowhere && last_comment_end > at) {
      at = text.find("-->", at) + 3;
      on_comment(begin, at);
    } else {
      at += text[at] == '\\' ? 2 : 1;
    }
  }
}

}  // namespace

std::vector<CodeSpan> code_spans(std::string_view text) {
  std::vector<CodeSpan> spans;
  scan(text, [&](const CodeSpan& span) { spans.push_back(span); }, [](std::size_t, std::size_t) {});
  return spans;
}

std::string without_comments(std::string_view paragraph) {
  std::string out(paragraph);
  const auto blank = [&](std::size_t begin, std::size_t end) {
    for (auto at = begin; at < end; ++at) out[at] = out[at] == '\n' ? '\n' : ' ';
  };
  const auto blank_later_lines = [&](const CodeSpan& span) {
    blank(span.begin + first_line(paragraph.substr(span.begin, span.end - span.begin)).size(), span.end);
  };
  scan(paragraph, blank_later_lines, blank);
  return out;
}

std::string title_from(std::string_view markdown) {
  const auto line = one_line(shorten(markdown, 1000), 1000);
  if (line.find_first_of("*[\\&") == std::string::npos && !line.starts_with('_')) return shorten(line, 200);
  std::string title;
  // As a heading, a leading "1." or ">" stays text.
  CmarkTree(cat("# ", line, " #")).walk([&](cmark_node* node, bool entering) {
    const char* literal = cmark_node_get_literal(node);
    if (!entering || literal == nullptr) return;
    title += cmark_node_get_type(node) == CMARK_NODE_CODE ? cat('`', literal, '`') : literal;
  });
  return one_line(title);
}

}  // namespace afk
