#pragma once

#include <string>
#include <vector>

#include "intake/draft.hpp"
#include "intake/task_list.hpp"

namespace afk {

struct DraftList {
  std::string form;
  /// The file or folder, for messages.
  std::string source;
  /// Each task that names no blockers waits for the one before it.
  bool ordered = false;
  std::vector<Draft> drafts;
  Strings notices;
};

void check_task_count(std::size_t count, const std::string& origin);
/// Resolves blockers. Refuses an empty list, a duplicate id, an unknown blocker and a cycle.
TaskList link_tasks(DraftList list);

}  // namespace afk
