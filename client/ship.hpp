#pragma once

#include "common/json.hpp"

namespace afk {

/// Shows what shipping would do, and passes on the line that is typed in answer. Returns the exit code.
int ask_to_ship(Json params);

}  // namespace afk
