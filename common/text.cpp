#include "common/text.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>

namespace afk {
namespace {

constexpr std::string_view blanks = " \t\r\n\f\v";

unsigned char byte_at(std::string_view text, std::size_t at) {
  return at < text.size() ? static_cast<unsigned char>(text[at]) : 0;
}

bool continues_character(std::string_view text, std::size_t at) { return (byte_at(text, at) & 0xC0U) == 0x80U; }

/// The position of the last byte of the escape sequence that starts at `at`.
std::size_t escape_end(std::string_view text, std::size_t at) {
  if (byte_at(text, at + 1) == '[') {
    at += 2;
    while (byte_at(text, at) >= 0x20 && byte_at(text, at) < 0x40) ++at;
    return byte_at(text, at) >= 0x40 && byte_at(text, at) < 0x7F ? at : at - 1;
  }
  if (byte_at(text, at + 1) == ']') {
    const auto end = std::min(text.find_first_of("\a\x1b\n", at + 2), text.size());
    if (byte_at(text, end) == 0x1b && byte_at(text, end + 1) == '\\') return end + 1;
    return end - 1;
  }
  return at;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::ranges::iota(row, 0);
  for (const char letter : a) {
    auto diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const auto replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const auto [end, problem] = std::from_chars(text.begin(), text.end(), value);
  if (problem != std::errc{} || end != text.end()) return std::nullopt;
  return value;
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto start = text.find_first_not_of(blanks);
  if (start == std::string_view::npos) return {};
  return text.substr(start, text.find_last_not_of(blanks) - start + 1);
}

std::string lower(std::string_view text) {
  std::string out(text);
  for (char& letter : out) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return out;
}

std::string upper(std::string_view text) {
  std::string out(text);
  for (char& letter : out) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return out;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string out;
  for (auto at = text.find(from); at != std::string_view::npos && !from.empty(); at = text.find(from)) {
    out.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return out.append(text);
}

Strings split(std::string_view text, std::string_view separators) {
  Strings pieces;
  for (std::size_t start = 0; start < text.size();) {
    const auto end = std::min(text.find_first_of(separators, start), text.size());
    if (end > start) pieces.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return pieces;
}

std::string_view name_in(std::string_view path) { return path.substr(path.rfind('/') + 1); }
std::string_view folder_of(std::string_view path) { return path.substr(0, path.rfind('/') + 1); }

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(first_line(text));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

std::string_view first_line(std::string_view text) { return text.substr(0, text.find('\n')); }

std::string_view last_line(std::string_view text) {
  text = trim(text);
  return trim(text.substr(text.rfind('\n') + 1));
}

std::string join(const Strings& items, std::string_view separator) {
  std::string out;
  for (const auto& item : items) out.append(&item == items.data() ? "" : separator).append(item);
  return out;
}

std::string list_some(const Strings& items, std::size_t most) {
  if (items.size() <= most) return join(items, ", ");
  const Strings shown(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(most));
  return cat(join(shown, ", "), " and ", items.size() - most, " more");
}

std::string count_of(std::size_t count, std::string_view noun) { return cat(count, ' ', noun, count == 1 ? "" : "s"); }

std::string shorten(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  auto end = bytes - std::min<std::size_t>(bytes, 3);
  while (end > 0 && continues_character(text, end)) --end;
  return cat(text.substr(0, end), "...");
}

std::string keep_end(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  auto start = text.size() - bytes + std::min<std::size_t>(bytes, 3);
  while (continues_character(text, start)) ++start;
  return cat("...", text.substr(start));
}

std::string normalise_text(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  return replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n");
}

std::string printable(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = byte_at(text, at);
    const bool c1_control = byte == 0xC2 && byte_at(text, at + 1) >= 0x80 && byte_at(text, at + 1) < 0xA0;
    if (byte == 0x1b) {
      at = escape_end(text, at);
    } else if (c1_control) {
      ++at;
    } else if (byte == '\n' || byte == '\t' || (byte >= 0x20 && byte != 0x7F)) {
      // Dropping a character must not join the bytes around it into a control.
      if (byte >= 0x80 && byte < 0xA0 && out.ends_with('\xC2')) continue;
      out += text[at];
    }
  }
  return out;
}

std::string one_line(std::string_view text, std::size_t bytes) {
  return shorten(join(split(printable(text), blanks), " "), bytes);
}

std::string shell_quote(std::string_view word) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("_-./:=@%+,").contains(static_cast<char>(letter));
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return std::string(word);
  return cat('\'', replace_all(word, "'", "'\\''"), '\'');
}

std::string format_number(double number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), number, std::chars_format::general, 6).ptr};
}

std::optional<std::int64_t> parse_integer(std::string_view text) { return parse_number<std::int64_t>(text); }

std::optional<double> parse_decimal(std::string_view text) {
  const auto value = parse_number<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<std::string> closest(std::string_view word, const Strings& candidates) {
  if (word.size() > 64) return std::nullopt;
  std::optional<std::string> best;
  std::size_t to_beat = word.size() < 4 ? 2 : 3;
  if (word.size() >= 12) to_beat = 5;
  for (const auto& candidate : candidates) {
    if (const auto distance = edit_distance(lower(word), lower(candidate)); distance < to_beat) {
      to_beat = distance;
      best = candidate;
    }
  }
  return best;
}

std::string did_you_mean(std::string_view word, const Strings& known) {
  const auto guess = closest(word, known);
  return guess ? cat(" Did you mean ", *guess, '?') : "";
}

std::string value_of(const Variables& variables, const std::string& name) {
  const auto found = variables.find(name);
  return found == variables.end() ? "" : found->second;
}

}  // namespace afk
