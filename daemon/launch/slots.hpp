#pragma once

#include "common/file.hpp"
#include "worker/job.hpp"

namespace afk {

/// The worktrees of one session, and which of them are free.
class Slots {
 public:
  explicit Slots(Path folder);

  /// A job that an earlier daemon started gets its old slot.
  std::string choose(const Job& job, bool fresh_worktree);
  void give_back(const Job& job);

 private:
  struct Free {
    std::string slot;
    std::string commit;
    bool was_an_agents = false;
  };

  Path folder_;
  std::int64_t made_ = 0;
  std::vector<Free> free_;
};

/// Blocks. A tree whose work no worker saved is moved to its attempt's folder instead.
void remove_slots(const Path& slots);

}  // namespace afk
