#pragma once

// Settings files that belong to the user, who may keep them linked from a folder of dotfiles.

#include "common/file.hpp"

namespace afk {

/// Through any link, all at once, and with the permissions that it had. A new file is its owner's alone.
void rewrite_users_file(const Path& path, std::string_view text);
/// The folder too, if that leaves it empty.
void remove_with_its_folder(const Path& path);

}  // namespace afk
