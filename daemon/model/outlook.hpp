#pragma once

#include <string>

namespace afk {

/// The worktrees that a session's next jobs will want.
struct Outlook {
  /// Besides those that are in use.
  int spare_worktrees = 0;
  /// And one in which nothing has run.
  bool fresh_worktree = false;
  /// The commit that those jobs are likeliest to be near.
  std::string commit;
};

}  // namespace afk
