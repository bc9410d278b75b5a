#pragma once

// What the common test runners print when a pass is hollow, and how to switch their caches off.

#include "model/attempt.hpp"

namespace afk {

RunnerSigns read_runner_output(std::string_view output);
void switch_caches_off(Variables& environment);

}  // namespace afk
