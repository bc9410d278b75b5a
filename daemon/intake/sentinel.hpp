#pragma once

// .devrites/AFK, where a project that uses DevRites keeps how far an unattended run may go.

#include "common/text.hpp"

namespace afk {

constexpr const char* sentinel_file = ".devrites/AFK";

/// The settings that it gives, by their names in .afk.env. Refuses a malformed one with its line.
Variables read_sentinel(const std::string& bytes, Strings& notices);
/// The same bytes, but for the value of max_parallel.
std::string with_max_parallel(const std::string& bytes, int count);

}  // namespace afk
