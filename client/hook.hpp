#pragma once

#include "common/json.hpp"

namespace afk {

/// The few things that the daemon needs of what an agent gives its hook or status line on standard input.
Json hook_params(std::string_view input);

}  // namespace afk
