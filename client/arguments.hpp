#pragma once

#include "common/json.hpp"
#include "common/text.hpp"
#include "proto/methods.hpp"

namespace afk {

/// Refuses a name that is not in the table.
const Method& method_named(std::string_view name);
/// The words that follow the command, as a request's params. Refuses anything that the method does not take.
Json parse_arguments(const Method& method, const Strings& words);

}  // namespace afk
