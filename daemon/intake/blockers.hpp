#pragma once

// How blockers are spelled: ids, "#2", ranges, paths, links and titles, in lists and with remarks.

#include <string_view>
#include <vector>

#include "intake/draft.hpp"
#include "intake/ids.hpp"

namespace afk {

struct Blockers {
  /// Positions of the drafts named, perhaps with repeats.
  std::vector<std::size_t> tasks;
  bool none = false;
  /// Names that must be tasks, and are not.
  Strings unknown;
  /// Words in a mention that is not firm which name no task.
  Strings prose;
  /// Other tasks that only a remark names, as in "01 und 02".
  std::vector<std::size_t> remarked;
};

Blockers read_blockers(const Mention& mention, const TaskIndex& index);

/// "None", "n/a" or a dash, whatever remark follows.
bool says_none(std::string_view text);
/// Whether the text starts the way references to tasks do, and prose does not.
bool starts_with_reference(std::string_view text);

}  // namespace afk
