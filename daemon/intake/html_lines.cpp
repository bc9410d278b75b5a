#include "intake/html_lines.hpp"

#include <re2/re2.h>

#include "common/text.hpp"

namespace afk {

bool starts_with_tag(std::string_view text) {
  static const RE2 tag(R"(^</?[a-zA-Z][a-zA-Z0-9-]*(?:\s|/?>|$))");
  return text.starts_with('<') && RE2::PartialMatch(text, tag) && !starts_verbatim_html(text);
}

bool starts_verbatim_html(std::string_view text) {
  static const RE2 verbatim(R"((?i)^<(?:\?|![^-]|(?:pre|script|style|textarea)(?:\s|>|$)))");
  return RE2::PartialMatch(text, verbatim);
}

bool leaves_comment_open(std::string_view text) {
  const auto open = text.rfind("<!--");
  return open != std::string_view::npos && !text.substr(open).contains("-->");
}

std::string_view without_outer_html(std::string_view text) {
  static const RE2 leading(R"((?:(?:<!--.*?-->|</?[a-zA-Z][a-zA-Z0-9-]*(?:\s[^<>]*)?/?>)\s*)+)");
  static const RE2 trailing(R"((?:\s*</[a-zA-Z][a-zA-Z0-9-]*>)+$)");
  static const RE2 unsays(R"((?i)<(?:s|del|strike|code|kbd|samp|q|blockquote)[\s>])");
  re2::StringPiece rest(text);
  if (!text.starts_with('<') || !RE2::Consume(&rest, leading)) return text;
  if (!rest.empty() && RE2::PartialMatch(text.substr(0, text.size() - rest.size()), unsays)) return text;
  if (re2::StringPiece closers; trailing.Match(rest, 0, rest.size(), RE2::UNANCHORED, &closers, 1))
    rest.remove_suffix(closers.size());
  return trim({rest.data(), rest.size()});
}

}  // namespace afk
