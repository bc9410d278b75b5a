#pragma once

#include <optional>

#include "common/json.hpp"
#include "model/state.hpp"

namespace afk {

/// What a task took, with all its attempts and slices.
struct Effort {
  Duration agents{};
  Duration gates{};
  double cost_usd = 0;
  std::int64_t tokens = 0;
};

/// What one earlier session teaches.
struct Experience {
  explicit Experience(const State& state);

  std::string project;
  /// Its agent, model and pipeline.
  std::string manner;
  std::vector<Effort> tasks;
  /// The base's gate and the integration.
  Duration overhead{};
};

struct Forecast {
  std::size_t samples = 0;
  std::size_t sessions = 0;
  bool is_of_this_project = false;
  bool is_of_this_manner = false;
  /// For the whole list, if each task takes the mean; and if each takes what nine in ten stayed within.
  Duration time{};
  Duration slow_time{};
  double cost_usd = 0;
  double high_cost_usd = 0;
  std::int64_t tokens = 0;
  /// At the mean, the tasks that would not be finished, by the limit that stops them.
  std::vector<std::pair<std::string, Strings>> beyond;
  /// The caps that are set, and that history has no figures for.
  Strings unjudged;
};

/// For a state that has not yet been stepped. It goes by the sessions that are most like it; nothing without any.
std::optional<Forecast> forecast_for(const State& plan, const std::vector<Experience>& earlier);
std::string forecast_text(const std::optional<Forecast>& forecast);
Json forecast_json(const std::optional<Forecast>& forecast);

}  // namespace afk
