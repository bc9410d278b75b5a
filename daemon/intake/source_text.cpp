#include "intake/source_text.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "common/error.hpp"

namespace afk {
namespace {

constexpr std::size_t most_lines = 2'000'000;

/// RE2's own UTF-8 mode lets surrogates and overlong forms through, so this spells out RFC 3629.
std::size_t valid_utf8_length(std::string_view bytes) {
  static const RE2 characters(R"((?:[\x00-\x7F]|[\xC2-\xDF][\x80-\xBF])"
                              R"(|(?:\xE0[\xA0-\xBF]|[\xE1-\xEC\xEE\xEF][\x80-\xBF]|\xED[\x80-\x9F])[\x80-\xBF])"
                              R"(|(?:\xF0[\x90-\xBF]|[\xF1-\xF3][\x80-\xBF]|\xF4[\x80-\x8F])[\x80-\xBF]{2})*)",
                              RE2::Latin1);
  re2::StringPiece rest(bytes);
  RE2::Consume(&rest, characters);
  return bytes.size() - rest.size();
}

std::size_t line_at(std::string_view text, std::size_t at) {
  return static_cast<std::size_t>(std::ranges::count(text.substr(0, at), '\n')) + 1;
}

}  // namespace

std::string text_of(const SourceFile& file) {
  if (file.bytes.size() > largest_source_file) {
    refuse(file.path, ":1: the file is over 50 MB. Split or shorten it.");
  }
  if (file.bytes.starts_with("\xFF\xFE") || file.bytes.starts_with("\xFE\xFF")) {
    refuse(file.path, ":1: the file is UTF-16. Save it as UTF-8.");
  }
  auto text = normalise_text(file.bytes);
  if (const auto zero = text.find('\0'); zero != std::string::npos) {
    refuse(file.path, ':', line_at(text, zero), ": the file holds a zero byte, so it is binary or UTF-16. ",
           "Save it as UTF-8 text.");
  }
  if (const auto valid = valid_utf8_length(text); valid < text.size()) {
    refuse(file.path, ':', line_at(text, valid), ": this line is not valid UTF-8. Save the file as UTF-8.");
  }
  if (trim(text).empty()) refuse(file.path, ":1: the file is empty. Describe a task in it, or remove it.");
  if (line_at(text, text.size()) > most_lines) refuse(file.path, ":1: the file has over 2,000,000 lines. Split it.");
  // Text pasted from a web page or a terminal has no-break spaces, spaces of no width and colours, and each would hide
  // a box or a heading. Files that were joined have byte-order marks inside.
  for (const auto* unseen : {"\u200B", "\u2060", "\uFEFF"}) {
    if (text.contains(unseen)) text = replace_all(text, unseen, "");
  }
  return printable(replace_all(text, "\u00A0", " "));
}

bool is_utf8(std::string_view bytes) { return valid_utf8_length(bytes) == bytes.size(); }

void check_brief_size(std::size_t bytes, std::string_view origin) {
  if (bytes <= largest_brief) return;
  refuse(origin, ": the brief has ", bytes, " bytes, over the limit of 1 MB. ",
         "Move the bulk into a file in the repository and name that file.");
}

std::string in_quotes(std::string_view text) { return cat('"', one_line(text, 80), '"'); }

}  // namespace afk
