#pragma once

// One task written as keys and values, whichever tool spelled them.

#include <optional>
#include <string>

#include "intake/datum.hpp"
#include "intake/task_graph.hpp"

namespace afk {

struct Record {
  Draft draft;
  /// Lower goes first.
  std::optional<double> priority;
  std::optional<double> group;
  /// It has an empty key for blockers.
  bool says_it_has_no_edges = false;
};

/// `position` counts from 1, and is the id of a task that has none. Notices go to the list.
Record read_record(const Datum& datum, std::size_t position, DraftList& list);
/// A list under "tasks", "userStories" or the like.
bool is_task_array(const Datum& member);
/// Which of two equal keys a tool takes is anybody's guess.
void check_keys_differ(const Datum& map, const DraftList& list);

}  // namespace afk
