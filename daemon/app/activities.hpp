#pragma once

#include "common/file.hpp"
#include "report/glance.hpp"

namespace afk {

struct RunningLog {
  EffectId attempt = 0;
  StageKind kind = StageKind::agent;
  Path path;
};

std::vector<RunningLog> running_logs(const State& state);
/// Blocks. From the end of each log, and its worker's tab.
Activities read_activities(const std::vector<RunningLog>& logs);

}  // namespace afk
