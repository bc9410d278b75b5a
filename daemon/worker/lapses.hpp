#pragma once

#include <map>

#include "worker/slot.hpp"

// Of `a; b`, of a loop and of several lines, only the last command's status is the gate's. `set -e` would break gates
// that tidy up first, such as `pkill server; make test`, so the shell only notes what failed.

namespace afk {

/// The gate's command for bash, made to note each command whose failure it does nothing about.
std::string noting_lapses(const std::string& command, const Slot& slot);

/// How often each failed.
std::map<std::string, int> read_lapses(const Slot& slot);

}  // namespace afk
