#pragma once

// Which step of a GRACE plan waits for which.

#include <vector>

#include "intake/task_graph.hpp"

namespace afk {

struct GraceStep {
  /// Grows each time the steps, as written, enter another phase.
  std::size_t phase = 0;
  /// Its own modules, and those that they depend on.
  Strings modules;
  Strings depends;
  /// The plan does not say what it needs.
  bool may_need_anything = false;
  /// It is left out, but is still to be done some day.
  bool is_deferred = false;
};

/// `steps` has an entry for each of the list's drafts.
void link_grace_steps(const std::vector<GraceStep>& steps, DraftList& list);

}  // namespace afk
