#pragma once

#include "common/json.hpp"

namespace afk {

/// `afkctl service`. It is the client's own, because it replaces the daemon. Returns the exit code.
int manage_service(const Json& params);

}  // namespace afk
