#pragma once

#include <string_view>

#include "common/text.hpp"

// What bash fills into a command's setting while it reads the settings, though it was meant for when the command runs.
namespace afk {

/// Refuses "make; exit $?" and the like, which always pass. `text` is shell, and starts at `line` of the file.
void refuse_early_expansion(std::string_view file, std::string_view text, std::size_t line = 1);
/// The variables that bash fills into the gates that `text` assigns, but for those with a default.
Strings variables_in_gates(std::string_view text);

}  // namespace afk
