#pragma once

#include <map>
#include <string>

#include "common/describe.hpp"

namespace afk {

/// Dollars for a million tokens.
struct Price {
  double input = 0;
  double cached_input = 0;
  double cache_write = 0;
  double output = 0;
};
AFK_FIELDS(Price, input, cached_input, cache_write, output)

/// By the model's name, in lower case.
using Prices = std::map<std::string, Price>;

}  // namespace afk
