#pragma once

#include <string>
#include <string_view>

namespace afk {

/// The same words, in a form on which no forge acts: it closes no issue, mentions nobody, and skips no CI.
std::string inert(std::string_view text);

}  // namespace afk
