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
  void give_back(std::string slot) { free_.push_back(std::move(slot)); }

 private:
  Path folder_;
  std::int64_t made_ = 0;
  Strings free_;
};

/// Blocks. A tree whose work no worker saved is moved to its attempt's folder instead.
void remove_slots(const Path& slots);

}  // namespace afk
