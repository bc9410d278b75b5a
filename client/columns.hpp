#pragma once

// Text by the columns that it takes on a terminal, which for a wide or a combining character is not one.

#include <string>
#include <string_view>

namespace afk {

std::size_t columns_of(std::string_view text);
/// On one line, with no control characters, and in at most that many columns. A cut is marked.
std::string clip(std::string_view text, std::size_t columns);
/// Clipped, then filled with spaces on the right or on the left.
std::string align_left(std::string_view text, std::size_t columns);
std::string align_right(std::string_view text, std::size_t columns);

}  // namespace afk
