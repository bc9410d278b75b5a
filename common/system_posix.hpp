#pragma once

// Between the files that implement system.hpp. Nothing else includes it.

#include <spawn.h>

#include "common/system.hpp"

namespace afk {

/// Throws "WHAT: the text of errno" for a negative descriptor.
Fd checked(int fd, std::string_view what);
void allow_many_descriptors();

/// Each system's way to leave a child only its first `kept` descriptors. Returns the spawn flags that it needs.
int close_the_rest(posix_spawn_file_actions_t& actions, int kept);

}  // namespace afk
