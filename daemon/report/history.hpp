#pragma once

#include <span>

#include "common/json.hpp"
#include "model/state.hpp"

namespace afk {

/// One session, as a line of `history`.
struct Summary {
  Summary(const State& state, Time now);

  std::string id;
  std::string project;
  Driver driver;
  SessionStatus status;
  Verdict verdict;
  Time created;
  Duration took;
  double cost_usd;
  std::size_t tasks = 0;
  std::size_t delivered = 0;
  /// The tasks that its agents took to an end, and those of them that the first attempt delivered.
  std::size_t concluded = 0;
  std::size_t at_first_attempt = 0;
};

/// This session's agents worked on it until it was delivered or had failed.
bool was_concluded(const Task& task);

std::string history_text(std::span<const Summary> sessions);
Json history_json(std::span<const Summary> sessions);

}  // namespace afk
