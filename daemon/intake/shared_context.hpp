#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "intake/task_graph.hpp"

namespace afk {

/// Adds the text around a list's tasks to their briefs. Each gets its own copy, so a longer list leaves each less.
class SharedContext {
 public:
  SharedContext(DraftList& list, std::size_t tasks);

  /// The parts get equal shares, so that a long introduction cannot crowd out the task's own heading.
  void append_to(std::string& brief, std::vector<std::string_view> parts);

 private:
  DraftList& list_;
  std::size_t budget_;
  bool was_shortened_ = false;
};

}  // namespace afk
