#pragma once

#include <cstdint>
#include <optional>

#include "guard/shell.hpp"
#include "model/state.hpp"

namespace afk {

/// What a reset to the session's baseline could not undo.
enum class Door : std::uint8_t {
  push,
  forced_push,
  base_branch,
  extend,
  /// Answering for the owner, or taking the guard away. No answer opens it.
  owners_part,
};

/// `head` is the branch that is checked out when the script starts.
std::vector<Door> doors_in(const ShellScript& script, const Charter& charter, std::string head);
/// An answer, not yet used, by which the owner chose to go through that door.
std::optional<std::size_t> approval_for(Door door, const State& state);

/// A command's first word that is no option: "push" in `git -C x push`.
std::string subcommand_of(const Strings& command);

}  // namespace afk
