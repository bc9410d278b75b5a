#pragma once

#include <string>

#include "proto/methods.hpp"

namespace afk {

std::string general_help();
std::string help_for(const Method& method);

}  // namespace afk
