#pragma once

#include <cstdint>
#include <string>

namespace afk {

/// What a worktree is prepared for.
enum class Purpose : std::uint8_t { agent, gate, integration };

/// The worktrees that a session's next jobs will want.
struct Outlook {
  /// Besides those that are in use.
  int spare_worktrees = 0;
  /// One of them is for the gate of the next agent to end.
  bool spare_for_a_gate = false;
  /// And one in which nothing has run.
  bool fresh_worktree = false;
  /// The commit that those jobs are likeliest to be near.
  std::string commit;
};

}  // namespace afk
