#pragma once

#include <string_view>

#include "common/file.hpp"

namespace afk {

/// From now on, also to a file that is rotated.
void log_to_file(const Path& path);
void log_info(std::string_view text);
void log_error(std::string_view text);

}  // namespace afk
