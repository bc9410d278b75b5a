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
  /// A task whose blocker is left out is left out too, as its own tool would pass it over. Otherwise that is refused.
  bool leaves_out_dependants = false;
  bool is_prose = false;
  bool is_stepwise = false;
  std::size_t blockers_added = 0;

  [[nodiscard]] std::string origin(std::size_t line) const { return cat(source, ':', line); }
  /// By their positions.
  void add_blocker(std::size_t task, std::size_t blocker, Tie tie = Tie::named);
};

void check_task_count(std::size_t count, const std::string& origin);
/// Resolves blockers. Refuses an empty list, a duplicate id, an unknown blocker and a cycle.
TaskList link_tasks(DraftList list);

}  // namespace afk
