#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace afk {

enum class StatusMeaning : std::uint8_t { to_do, done, dropped };

/// Nothing for a status in words of the author's own, such as "done except for the tests".
std::optional<StatusMeaning> progress_of(std::string_view status);
/// "true", "Yes", "0" and the like.
std::optional<bool> truth_of(std::string_view word);

}  // namespace afk
