#include "worker/excerpt.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "common/text.hpp"

namespace afk {
namespace {

constexpr std::size_t lines_before = 2;
constexpr std::size_t lines_after = 5;
constexpr std::size_t most_complaint_lines = 80;
constexpr std::size_t closing_lines = 25;
constexpr std::size_t longest_line = 300;

bool has_word(std::string_view line, std::string_view word) {
  const auto is_letter = [&](std::size_t at) {
    return at < line.size() && (std::isalnum(static_cast<unsigned char>(line[at])) != 0 || line[at] == '_');
  };
  for (auto at = line.find(word); at != std::string_view::npos; at = line.find(word, at + 1)) {
    const bool counts_none = line.substr(0, at).ends_with(" 0 ") || line.substr(0, at) == "0 ";
    if (!is_letter(at - 1) && !is_letter(at + word.size()) && !counts_none) return true;
  }
  return false;
}

/// 2: a tool's own mark of failure. 1: a word that also turns up in the names of tests that pass.
int loudness(std::string_view line) {
  constexpr std::array marks{"error:",
                             "Error:",
                             "error[",
                             "error TS",
                             "ERR!",
                             "FAIL",
                             "Failure",
                             "not ok ",
                             "panic:",
                             "panicked",
                             "fatal:",
                             "Traceback",
                             "undefined reference",
                             "✗",
                             "✕",
                             "✖",
                             "●"};
  if (std::ranges::any_of(marks, [&](const char* mark) { return line.contains(mark); })) return 2;
  constexpr std::array words{"error", "fail",      "failed", "failure",   "failing",
                             "fatal", "exception", "assert", "assertion", "expected"};
  const auto lowered = lower(line);
  return std::ranges::any_of(words, [&](const char* word) { return has_word(lowered, word); }) ? 1 : 0;
}

}  // namespace

std::string relevant_lines(std::string_view output) {
  const auto text = printable(output);
  const auto lines = lines_of(trim(text));
  std::vector<int> levels;
  levels.reserve(lines.size());
  for (const auto line : lines) levels.push_back(loudness(line.substr(0, longest_line)));

  std::set<std::size_t> chosen;
  const auto choose = [&](std::size_t from, std::size_t to) {
    for (auto at = from; at < std::min(to, lines.size()); ++at) chosen.insert(at);
  };
  if (lines.size() <= most_complaint_lines) choose(0, lines.size());
  for (const int level : {2, 1}) {
    for (std::size_t at = 0; at < lines.size() && chosen.size() < most_complaint_lines; ++at) {
      if (levels[at] == level) choose(at - std::min(at, lines_before), at + lines_after + 1);
    }
  }
  choose(lines.size() - std::min(lines.size(), closing_lines), lines.size());

  std::string excerpt;
  std::size_t expected = 0;
  for (const auto at : chosen) {
    excerpt += cat(at == expected ? "" : "[...]\n", shorten(lines[at], longest_line), '\n');
    expected = at + 1;
  }
  return excerpt;
}

}  // namespace afk
