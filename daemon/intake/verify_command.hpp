#pragma once

#include <string>
#include <string_view>

namespace afk {

/// The shell command in what follows "Verify:". Refuses text of which it is unclear what should run.
std::string verify_command(std::string_view text, const std::string& origin);

}  // namespace afk
