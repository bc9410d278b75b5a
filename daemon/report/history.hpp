#pragma once

#include <map>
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

/// The tasks that this session's agents worked on until they were delivered or had failed, by id, with their attempts.
/// A slice is no task here: the most that one of them took counts towards its parent's.
std::map<std::string, int> concluded_tasks(const State& state);

std::string history_text(std::span<const Summary> sessions);
Json history_json(std::span<const Summary> sessions);

}  // namespace afk
