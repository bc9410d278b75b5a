#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace afk {

using Strings = std::vector<std::string>;
using Variables = std::map<std::string, std::string>;

/// No path, argument or variable can hold it, so it separates them.
constexpr std::string_view nul("\0", 1);

namespace detail {
inline void append(std::string& out, std::string_view text) { out += text; }
inline void append(std::string& out, char letter) { out += letter; }
void append(std::string& out, std::integral auto number) { out += std::to_string(number); }
}  // namespace detail

/// Joins strings, characters and whole numbers.
template <class... Parts>
std::string cat(const Parts&... parts) {
  std::string out;
  (detail::append(out, parts), ...);
  return out;
}

inline bool holds(const Strings& items, std::string_view item) { return std::ranges::contains(items, item); }

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::string upper(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// Splits at any of `separators` and drops empty pieces.
Strings split(std::string_view text, std::string_view separators);
/// "c" for "a/b/c".
std::string_view name_in(std::string_view path);
/// "a/b/" for "a/b/c".
std::string_view folder_of(std::string_view path);
/// Splits at line feeds and keeps empty lines.
std::vector<std::string_view> lines_of(std::string_view text);
std::string_view first_line(std::string_view text);
/// The last line that is not blank, trimmed.
std::string_view last_line(std::string_view text);

std::string join(const Strings& items, std::string_view separator);
/// "a, b, c and 4 more".
std::string list_some(const Strings& items, std::size_t most = 8);
/// "1 task", "2 tasks".
std::string count_of(std::size_t count, std::string_view noun);
/// At most `bytes` bytes, cut between characters and marked with "...".
std::string shorten(std::string_view text, std::size_t bytes);
/// Like shorten, but keeps the end.
std::string keep_end(std::string_view text, std::size_t bytes);

/// Without a byte-order mark, and with line feeds for line ends.
std::string normalise_text(std::string_view text);
/// Without escape sequences and control characters other than line feed and tab: safe for a terminal.
std::string printable(std::string_view text);
/// Printable, on one line, and shortened.
std::string one_line(std::string_view text, std::size_t bytes = 200);
/// One word for a POSIX shell.
std::string shell_quote(std::string_view word);

/// With the fewest digits that say it: "20", "2.5".
std::string format_number(double number);
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_decimal(std::string_view text);
/// The candidate that `word` looks like a misspelling of.
std::optional<std::string> closest(std::string_view word, const Strings& candidates);
/// " Did you mean JOBS?", or nothing.
std::string did_you_mean(std::string_view word, const Strings& known);
/// The variable's value, or "" when it is not set.
std::string value_of(const Variables& variables, const std::string& name);

}  // namespace afk
