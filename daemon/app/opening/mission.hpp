#pragma once

#include <vector>

#include "common/json.hpp"
#include "model/session.hpp"

namespace afk {

/// Where a session's tasks come from, and where their work goes.
struct Mission {
  enum class Source : std::uint8_t { list, objective, issues, stacks };

  static Mission from(const Json& params);

  Source source = Source::list;
  std::string objective;
  /// With none, the issues that have the label.
  std::vector<Number> numbers;
  bool publishes = false;
  bool asks_to_ship = false;
  /// What --parallel gave; else 0.
  int parallel = 0;

  /// The rest is a watch's: what its night has cost so far, and the Prepared::digest of each of its sessions.
  bool is_watched = false;
  Caps spent;
  Strings served;

  [[nodiscard]] bool reads_the_forge() const { return source == Source::issues || source == Source::stacks; }
};

}  // namespace afk
