#pragma once

#include "worker/job.hpp"

namespace afk {

/// What an agent has used so far. It is kept on disk, so that a run whose worker is killed is still charged.
class Tab {
 public:
  explicit Tab(const Job& job) : file_(Path(job.folder) / attempt_file::usage), agent_(*job.agent) {}

  /// Returns why the agent must stop, once it has used its share.
  std::optional<std::string> note(const Usage& usage);
  /// What an earlier worker noted.
  [[nodiscard]] Usage recall() const;

 private:
  [[nodiscard]] AllowanceReading first_reading(const AllowanceReading& own) const;

  Path file_;
  const AgentJob& agent_;
  AllowanceMeter meter_ = agent_.allowance;
  std::int64_t tokens_noted_ = 0;
};

}  // namespace afk
