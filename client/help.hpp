#pragma once

#include <string>

#include "proto/methods.hpp"

namespace afk {

/// "-j, --jobs N", or "SOURCE".
std::string label_of(const Parameter& parameter);
/// "afkctl logs TASK [OPTIONS]".
std::string synopsis_of(const Method& method);

std::string general_help();
std::string help_for(const Method& method);

}  // namespace afk
