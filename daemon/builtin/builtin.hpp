#pragma once

#include "common/text.hpp"

namespace afk {

/// The files in this folder, by their path in it: "prompts/implement.md".
const Variables& builtin_files();

}  // namespace afk
