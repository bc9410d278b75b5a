#pragma once

#include "common/text.hpp"
#include "model/pipeline.hpp"

namespace afk {

/// Refuses mistakes with `file` and the line. A stage may name any of `agents`.
Pipeline read_pipeline(const std::string& name, const std::string& file, const std::string& text,
                       const Strings& agents = {});

}  // namespace afk
