#pragma once

#include "common/file.hpp"
#include "worker/leash.hpp"

namespace afk {

/// Waits for the lock, and returns it. Throws when the job is called off, after which this process must end.
Fd await_lock(const Path& lock, Leash& leash);

}  // namespace afk
