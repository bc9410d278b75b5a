#pragma once

#include <memory>
#include <optional>

#include "worker/scrub.hpp"
#include "worker/setup_stock.hpp"
#include "worker/standby.hpp"
#include "worker/worktree.hpp"

namespace afk {

/// A slot while one job has it. Makes its sandbox and cleans its tree, as far as that was not done ahead.
class Premises {
 public:
  Premises(const Job& job, const SetupStock& stock, Fd lock);
  Premises(const Job& job, const SetupStock& stock, Standby standby);

  /// One at a time. A new one starts by itself, so other work can be done before it is used.
  std::unique_ptr<Enclosure> enclose();
  /// For a job that is only forecast, and has a sandbox.
  WaitingSandbox enclose_ahead();
  /// Leaves in the tree only untouched files of its last checkout, and a new git directory. Once, while nothing runs.
  Remains clean(Bin& bin);
  Fd give_up_lock() { return std::move(lock_); }

 private:
  void renew_folders() const;
  [[nodiscard]] std::vector<Mount> mounts() const;

  const Job& job_;
  const SetupStock& stock_;
  Slot slot_;
  Fd lock_;
  std::optional<WaitingSandbox> waiting_;
  std::optional<Leftovers> known_leftovers_;
};

}  // namespace afk
