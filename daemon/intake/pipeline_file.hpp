#pragma once

#include <string>

#include "model/pipeline.hpp"

namespace afk {

/// Reads a pipeline from its YAML. Refuses, with file and line, one that could deliver work that no gate has seen.
Pipeline read_pipeline(const std::string& name, const std::string& file, const std::string& text);

}  // namespace afk
