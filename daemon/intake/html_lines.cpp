#include "intake/html_lines.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "common/text.hpp"

namespace afk {
namespace {

constexpr std::string_view unsaying_tags = "s|del|strike|code|kbd|samp|q|blockquote";

}  // namespace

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
  static const RE2 unsays(cat("(?i)<(?:", unsaying_tags, R"()[\s>])"));
  re2::StringPiece rest(text);
  if (!text.starts_with('<') || !RE2::Consume(&rest, leading)) return text;
  if (!rest.empty() && RE2::PartialMatch(text.substr(0, text.size() - rest.size()), unsays)) return text;
  if (re2::StringPiece closers; trailing.Match(rest, 0, rest.size(), RE2::UNANCHORED, &closers, 1))
    rest.remove_suffix(closers.size());
  return trim({rest.data(), rest.size()});
}

std::vector<bool> lines_quoted_by_html(const std::vector<std::string_view>& lines) {
  static const RE2 tag(cat("(?i)`[^`]*`|<(/?)(", unsaying_tags, R"()(?:\s[^<>]*)?>)"));
  std::map<std::string, std::vector<std::size_t>> open;
  // For the line of each opening tag, the line of its closing tag.
  std::vector<std::size_t> reach(lines.size());
  for (std::size_t at = 0; at < lines.size(); ++at) {
    re2::StringPiece rest(lines[at].contains('<') ? lines[at] : "");
    for (std::string slash, name; RE2::FindAndConsume(&rest, tag, &slash, &name);) {
      if (name.empty()) continue;
      auto& starts = open[lower(name)];
      if (slash.empty()) starts.push_back(at);
      if (slash.empty() || starts.empty()) continue;
      reach[starts.back()] = at;
      starts.pop_back();
    }
  }
  // In a sentence, a tag that is never closed is only being talked about.
  for (const auto& unclosed : open) {
    for (const auto start : unclosed.second) {
      if (starts_with_tag(lines[start])) reach[start] = lines.size();
    }
  }
  std::vector<bool> quoted(lines.size());
  for (std::size_t at = 1, last = 0; at < lines.size(); ++at) {
    last = std::max(last, reach[at - 1]);
    quoted[at] = at <= last;
  }
  return quoted;
}

}  // namespace afk
