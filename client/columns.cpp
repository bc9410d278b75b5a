#include "client/columns.hpp"

#include <clocale>
#include <cwchar>
#include <vector>

#include "common/text.hpp"

namespace afk {
namespace {

struct Glyph {
  std::string_view bytes;
  std::size_t columns = 0;
};

/// These would reorder the rest of the row.
bool changes_direction(wchar_t letter) {
  return (letter >= 0x202A && letter <= 0x202E) || (letter >= 0x2066 && letter <= 0x2069);
}

std::vector<Glyph> glyphs_of(std::string_view text) {
  // Not at start-up, where every command would pay for loading it.
  [[maybe_unused]] static const auto* const locale = std::setlocale(LC_CTYPE, "C.UTF-8");  // NOLINT(*-mt-unsafe)
  std::vector<Glyph> glyphs;
  while (!text.empty()) {
    wchar_t letter = 0;
    std::mbstate_t state{};
    const auto size = std::mbrtowc(&letter, text.data(), text.size(), &state);  // NOLINT(*-mt-unsafe): own state
    const bool is_whole = size > 0 && size <= text.size();
    const int columns = is_whole && !changes_direction(letter) ? wcwidth(letter) : -1;
    glyphs.push_back(columns < 0 ? Glyph{"?", 1} : Glyph{text.substr(0, size), static_cast<std::size_t>(columns)});
    text.remove_prefix(is_whole ? size : 1);
  }
  return glyphs;
}

}  // namespace

std::size_t columns_of(std::string_view text) {
  std::size_t columns = 0;
  for (const auto& glyph : glyphs_of(text)) columns += glyph.columns;
  return columns;
}

std::string clip(std::string_view text, std::size_t columns) {
  const auto line = replace_all(replace_all(printable(text), "\n", " "), "\t", " ");
  const bool fits = columns_of(line) <= columns;
  if (columns == 0) return "";
  auto room = fits ? columns : columns - 1;
  std::string kept;
  for (const auto& glyph : glyphs_of(line)) {
    if (glyph.columns > room) break;
    room -= glyph.columns;
    kept += glyph.bytes;
  }
  return fits ? kept : kept.erase(kept.find_last_not_of(' ') + 1) + "…";
}

std::string align_left(std::string_view text, std::size_t columns) {
  auto kept = clip(text, columns);
  return kept.append(columns - columns_of(kept), ' ');
}

std::string align_right(std::string_view text, std::size_t columns) {
  const auto kept = clip(text, columns);
  return std::string(columns - columns_of(kept), ' ') + kept;
}

}  // namespace afk
