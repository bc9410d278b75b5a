#pragma once

#include <memory>

#include "worker/enclosure.hpp"
#include "worker/job.hpp"

namespace afk {

/// A sandbox that was started for a job which had yet to come. None of the project's commands has run in it.
class WaitingSandbox {
 public:
  /// `forecast` is the job as it was expected, with a folder of its own.
  WaitingSandbox(const Job& forecast, const std::vector<Mount>& mounts, int slot_lock);

  Enclosure& enclosure() { return *enclosure_; }
  /// Makes the folders that it shows for an agent the job's own.
  void give_folders_to(const Job& job) const;
  /// Nothing unless it is alive, and shows just what a new one with these mounts would.
  std::unique_ptr<Enclosure> take_for(const Job& job, const std::vector<Mount>& mounts);

 private:
  Path folder_;
  Strings view_;
  std::unique_ptr<Enclosure> enclosure_;
};

/// What a worker holds from preparing a slot until the slot's next job.
struct Standby {
  /// Held throughout, so the tree is still as it was checked out.
  Fd lock;
  WaitingSandbox sandbox;
};

}  // namespace afk
