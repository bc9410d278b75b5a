#pragma once

// Each operating system has one file that implements this.

#include "worker/job.hpp"

namespace afk {

/// The name of the system's program that confines another.
std::string sandbox_program();

/// The words to put before a command so that it runs confined, as the first process of its own namespace.
Strings sandbox_command(const std::string& program, std::vector<Mount> mounts);

/// Equal for two mounts, at any two times, only if they would show the same file or folder.
std::string identity_in_sandbox(const Path& source);

}  // namespace afk
