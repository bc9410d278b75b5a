#pragma once

#include <string>

#include "worker/scrub.hpp"
#include "worker/worktree.hpp"

namespace afk {

/// Turns whatever state an agent left its worktree in into commits, and those into packs in the attempt's folder.
class Snapshot {
 public:
  Snapshot(const Job& job, Cell& cell) : job_(job), cell_(cell), slot_{job.slot} {}

  /// Notes what SETUP_CMD left in the tree, so that it does not pass for the agent's work.
  void note_setup();
  /// To be called while none of the agent's processes run.
  Shipment take();
  /// The agent's index, if `take` found that it describes the tree exactly, and ran nothing there.
  [[nodiscard]] const std::optional<Manifest>& exact_index() const { return exact_index_; }

 private:
  /// Git with an index of afkd's own, free of the agent's flags and locks.
  CellGit with_own_index(const Path& folder);
  /// Commits what is uncommitted in one repository, and packs what the vault lacks. Returns its head and side tips.
  /// `start` is empty for a submodule that the attempt added.
  Strings ship(const Path& folder, const std::string& start);
  Fd next_pack();
  /// Gives a repository that has no HEAD left one at `start`.
  Strings restore_head(const CellGit& git, const std::string& start) const;
  std::string commit_leftovers(const CellGit& git, const std::string& head, const std::string& heads_tree);
  std::string stage_everything(const CellGit& git, const std::string& head);
  void ship_submodules(const CellGit& git, const std::string& start);
  void ship_lfs_objects(const Path& folder) const;

  const Job& job_;
  Cell& cell_;
  Slot slot_;
  std::string tree_after_setup_;
  int indexes_ = 0;
  Shipment shipment_;
  std::optional<Manifest> exact_index_;
};

}  // namespace afk
