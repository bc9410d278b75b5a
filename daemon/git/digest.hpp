#pragma once

#include <string>
#include <string_view>

#include "common/file.hpp"

namespace afk {

/// In hexadecimal.
std::string sha256(std::string_view bytes);
std::string sha256_of_file(const Path& path);

}  // namespace afk
