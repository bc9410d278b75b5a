#pragma once

// Task lists on disk.

#include <string>

#include "common/file.hpp"
#include "intake/task_list.hpp"

namespace afk {

struct ListPlace {
  Path path;
  /// For messages.
  std::string as_typed;
  /// What followed "#" in the name of a Task Master file.
  std::string tag;
};

/// A folder that another tool keeps stands for the list in it; any other place stands for itself.
ListPlace list_within(ListPlace place);
TaskList read_list_at(const ListPlace& place);
/// The one list with work left in the usual places. Refuses when there is none, and names them when there are several.
ListPlace find_project_list(const Path& project, Strings& notices);

}  // namespace afk
