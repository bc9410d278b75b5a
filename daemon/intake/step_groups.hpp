#pragma once

// spec-kit's and Kiro's tasks.md. A test-first step leaves the suite red on purpose, so the task is the phase or the
// parent that holds the steps.

#include <string>
#include <vector>

#include "intake/checklist_outline.hpp"
#include "intake/task_graph.hpp"

namespace afk {

struct StepGroups {
  std::string form;
  /// Empty when the file is in neither form.
  std::vector<Outline::Task> tasks;
};

StepGroups step_groups_of(const Markdown& file);
/// Completes the list's drafts, one for each group, with what their steps say: whether they are done, and their edges.
void read_steps(const Markdown& file, const StepGroups& groups, DraftList& list);

}  // namespace afk
