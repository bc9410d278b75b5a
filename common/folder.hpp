#pragma once

// Folders by descriptor, for trees that an agent shaped: no path is ever resolved through one of its links.

#include <functional>
#include <string>

#include "common/file.hpp"
#include "common/text.hpp"

namespace afk {

/// Empty when `name` is not a real folder.
Fd open_folder(int parent, const std::string& name);
/// Without "." and "..".
Strings names_in(int folder);
/// Removes `name` and whatever is under it, at any depth and whatever its permissions. `gives_up` is asked before each
/// step.
void remove_entry(int parent, const std::string& name, const std::function<bool()>& gives_up = nullptr);

}  // namespace afk
