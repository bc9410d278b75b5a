#pragma once

#include "common/error.hpp"
#include "model/state.hpp"

namespace afk {

struct Exited {
  Exit code = Exit::ok;
  std::string why;
};

/// How `run` and `wait` exit for a session that has ended.
Exited exit_of(const State& state);

}  // namespace afk
