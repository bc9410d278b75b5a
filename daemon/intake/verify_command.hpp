#pragma once

#include <string>
#include <string_view>

#include "common/text.hpp"

namespace afk {

/// The shell command in what follows "Verify:". Refuses text of which it is unclear what should run.
std::string verify_command(std::string_view text, const std::string& origin);
/// One command that passes only if each of these does.
std::string all_commands(const Strings& commands);

/// To bash, such a command succeeds.
bool is_only_comment(std::string_view command);

}  // namespace afk
