#pragma once

#include <string>
#include <string_view>

namespace afk {

/// What a fresh agent needs of a failure's output: the first complaints with the lines around them, and the end.
std::string relevant_lines(std::string_view output);

}  // namespace afk
