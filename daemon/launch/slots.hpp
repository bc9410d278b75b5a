#pragma once

#include <map>

#include "common/file.hpp"
#include "model/outlook.hpp"
#include "worker/job.hpp"

namespace afk {

/// The worktrees of one session, and which of them are free.
class Slots {
 public:
  explicit Slots(Path folder);

  /// Uses the slots of an earlier daemon again, but for those of the attempts in these folders.
  void take_over(const std::vector<Path>& unfinished);
  /// A job that an earlier daemon started gets its old slot.
  std::string choose(const Job& job, bool fresh_worktree);
  /// Jobs that are given the slot wait for the lock.
  struct Claim {
    std::string slot;
    Fd lock;
    Purpose purpose = Purpose::agent;
  };
  /// The slots that must be prepared to meet the outlook: free ones that were used, then new ones. At most `most`
  /// spares.
  std::vector<Claim> claim_for(const Outlook& outlook, int most);
  void note_prepared(const std::string& slot);
  /// Unless it may hold work that no worker saved.
  void give_back(std::string slot);

 private:
  enum class Readiness : std::uint8_t { preparing, used, prepared };
  struct Use {
    std::string commit;
    bool was_an_agents = false;
    Readiness readiness = Readiness::used;
  };

  std::string make_one();
  /// How many more the disk can spare.
  [[nodiscard]] std::int64_t room() const;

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
