#pragma once

#include <string>

#include "model/task.hpp"

namespace afk {

/// How a task with the same text fared in an earlier session of the project.
struct Precedent {
  std::string session;
  std::string session_base;
  Progress progress;
};

}  // namespace afk
