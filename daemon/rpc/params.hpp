#pragma once

#include <optional>
#include <string>

#include "common/json.hpp"
#include "proto/methods.hpp"

namespace afk {

/// Refuses a parameter that is unknown, missing or of the wrong type. A number given for text becomes that text.
void check_params(const Method& method, Json& params);
/// What to tell a client of another version. Ending things always works, because that is the way out,
/// and so do hooks, or an upgrade would lift the guard.
std::optional<std::string> version_problem(const std::string& method, const Json& params);

}  // namespace afk
