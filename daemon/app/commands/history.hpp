#pragma once

#include "app/daemon.hpp"
#include "report/forecast.hpp"

namespace afk {

/// `status --all`.
void show_every_project(Daemon& daemon, const CallPtr& call);
/// Blocks. From the latest sessions of the plan's project, and of all projects.
std::optional<Forecast> forecast_from_history(Store& store, const State& plan);

}  // namespace afk
