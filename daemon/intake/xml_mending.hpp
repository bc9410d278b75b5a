#pragma once

#include <string>
#include <string_view>

#include "common/text.hpp"

namespace afk {

/// Escapes each "&" and "<" that can only be text, and drops comments and declarations. Lines stay where they are.
///
/// libxml2's own recovery would drop the text around them, or nest the following elements wrongly, without a word.
std::string mended_xml(const std::string& path, std::string_view text, Strings& notices);

}  // namespace afk
