#pragma once

#include "worker/worktree.hpp"

namespace afk {

/// What SETUP_CMD made on the session's base, kept so that later jobs with the same SETUP_INPUTS need not run it.
///
/// It is written once, before any agent's code has run, and no sandbox can see it.
class SetupStock {
 public:
  explicit SetupStock(const Job& job);

  /// Makes the worktree's first path lead to this one, for the absolute paths that installers write into files.
  void extend(std::vector<Mount>& mounts) const;
  /// False when SETUP_CMD has to run after all.
  bool restore(Cell& cell) const;
  /// To be called after the checkout, whose inputs it notes. Says whether keep is wanted.
  bool is_wanted(Cell& cell);
  /// To be called when SETUP_CMD has passed and left nothing running. Throws with the reason when it keeps nothing.
  void keep(Cell& cell) const;

 private:
  [[nodiscard]] std::string list_inputs(Cell& cell) const;

  const Job& job_;
  Slot slot_;
  /// Where it was made. Empty while there is none.
  std::string place_;
  std::string inputs_;
};

}  // namespace afk
