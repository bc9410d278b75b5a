#pragma once

// Markup within a paragraph. cmark-gfm's positions for it are unreliable, and commands must be cut from the source.

#include <string>
#include <string_view>
#include <vector>

namespace afk {

struct CodeSpan {
  /// Of the span with its backticks.
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string_view code;
};

std::vector<CodeSpan> code_spans(std::string_view text);
/// The same text with blanks for HTML comments, and for the later lines of a code span. Line feeds stay.
std::string without_comments(std::string_view paragraph);
/// One short line without emphasis and link targets.
std::string title_from(std::string_view markdown);

}  // namespace afk
