#pragma once

// How the paths of a write scope are spelled.

#include <string>
#include <string_view>

#include "common/text.hpp"

namespace afk {

/// Splits at commas, but not those of "*.{h,cpp}".
Strings split_globs(std::string_view text);
/// Appends the glob as a scope matches it: "./src\*.{h,cpp}" gives "src/*.h" and "src/*.cpp".
void add_glob(Strings& scope, std::string_view glob, const std::string& origin);

}  // namespace afk
