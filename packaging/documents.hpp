#pragma once

// What is written from the table of commands.

#include <string>

#include "proto/methods.hpp"

namespace afk {

std::string bash_completion();
std::string zsh_completion();
std::string fish_completion();

std::string manual_of_afkctl();
std::string manual_of_afkd();
std::string manual_of(const Method& method);
/// docs/commands.md.
std::string commands_markdown();

}  // namespace afk
