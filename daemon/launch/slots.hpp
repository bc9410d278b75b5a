#pragma once

#include <map>

#include "common/file.hpp"
#include "worker/job.hpp"

namespace afk {

/// The worktrees of one session, and which of them are free.
class Slots {
 public:
  explicit Slots(Path folder);

  /// A job that an earlier daemon started gets its old slot.
  std::string choose(const Job& job, bool fresh_worktree);
  /// A new slot that is to be at `commit`, and its lock, which jobs wait for.
  std::pair<std::string, Fd> add_prepared(const std::string& commit, bool is_kept_fresh);
  void note_prepared(const std::string& slot) { last_uses_[slot].is_ready = true; }
  void give_back(std::string slot) { free_.insert(free_.begin(), std::move(slot)); }

 private:
  struct Use {
    std::string commit;
    bool was_an_agents = false;
    bool is_ready = true;
  };

  std::string make_one();

  Path folder_;
  std::int64_t made_ = 0;
  /// The last to be given back comes first.
  Strings free_;
  /// For the next job that wants a worktree in which nothing has run.
  std::string kept_fresh_;
  std::map<std::string, Use> last_uses_;
};

/// Blocks. A tree whose work no worker saved is moved to its attempt's folder instead.
void remove_slots(const Path& slots);

}  // namespace afk
