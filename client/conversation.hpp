#pragma once

#include "common/json.hpp"
#include "proto/methods.hpp"

namespace afk {

/// Sends one command to the daemon, prints what comes back, and returns the exit code.
int converse(const Method& method, Json params);

}  // namespace afk
