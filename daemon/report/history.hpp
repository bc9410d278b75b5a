#pragma once

#include <span>

#include "common/json.hpp"
#include "model/state.hpp"

namespace afk {

/// One session, as a line of `history`.
struct Summary : Yield {
  Summary(const State& state, Time now);

  std::string id;
  std::string project;
  Driver driver;
  SessionStatus status;
  Verdict verdict;
  Time created;
  Duration took;
  double cost_usd;
};

std::string history_text(std::span<const Summary> sessions);
Json history_json(std::span<const Summary> sessions);

}  // namespace afk
