#include "report/html.hpp"

#include "common/error.hpp"

namespace afk {
namespace {

std::string_view up_to_the_next_gap(std::string_view& form) {
  const auto gap = form.find("{}");
  if (gap == std::string_view::npos) fail("this markup has no place for a further value: ", form);
  const auto start = form.substr(0, gap);
  form.remove_prefix(gap + 2);
  return start;
}

/// U+202A to U+202E and U+2066 to U+2069, with which code can be made to read as other code.
bool starts_with_reordering(std::string_view text) {
  const auto letter = text.substr(0, 3);
  const auto last = letter.size() == 3 ? static_cast<unsigned char>(letter[2]) : 0;
  return (letter.starts_with("\xE2\x80") && last >= 0xAA && last <= 0xAE) ||
         (letter.starts_with("\xE2\x81") && last >= 0xA6 && last <= 0xA9);
}

}  // namespace

void Html::fill(std::string_view& form, const Html& value) {
  markup_.append(up_to_the_next_gap(form)) += value.markup_;
}

void Html::fill(std::string_view& form, std::string_view text) {
  markup_ += up_to_the_next_gap(form);
  const auto plain = printable(text);
  for (std::size_t at = 0; at < plain.size(); ++at) {
    const char letter = plain[at];
    if (letter == '&' || letter == '<' || letter == '>' || letter == '"' || letter == '\'') {
      markup_ += cat("&#", static_cast<int>(letter), ';');
    } else if (letter == '\xE2' && starts_with_reordering(std::string_view(plain).substr(at))) {
      markup_ += "\uFFFD";
      at += 2;
    } else {
      markup_ += letter;
    }
  }
}

}  // namespace afk
