#pragma once

#include <functional>

#include "common/file.hpp"
#include "worker/leash.hpp"

namespace afk {

/// Takes a lock that workers hold until they are about to end. While the job is called off, `impatient` is called with
/// the process that has it, if that can be seen.
Fd await_lock(const Path& path, Leash& leash, const std::function<void(const Fd& holder)>& impatient);

}  // namespace afk
