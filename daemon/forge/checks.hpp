#pragma once

#include <functional>

#include "model/forge.hpp"

namespace afk {

struct Check {
  std::string name;
  CiState state = CiState::pending;
  /// What it says of itself.
  std::string report;
  /// Fetches its log, if it has one. Called only for the first few that failed.
  std::function<std::string()> log;
};

/// For a check that has a verdict, or says "pending". A word that is not known is red.
CiState state_called(std::string_view word);
Checks sum_up(std::vector<Check> all);

}  // namespace afk
