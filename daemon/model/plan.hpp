#pragma once

// What a task's planning stages have made, and the account that is kept of its findings.

#include <vector>

#include "model/decision.hpp"
#include "model/task_spec.hpp"
#include "model/work.hpp"

namespace afk {

struct Document {
  std::string stage;
  std::string text;
  /// Grows only when the text, or the slices, have changed.
  int revision = 0;
  /// The revisions of the documents before it when it was written. Nothing once a finding has voided it.
  std::optional<std::string> basis;
};
AFK_FIELDS(Document, stage, text, revision, basis)

struct Slice {
  /// Its id and blockers are the planner's own names.
  TaskSpec spec;
  /// The id of the task that builds it, once there is one.
  std::string task;
  /// Its work is in its parent's. This is the one charge to the slice budget.
  bool is_built = false;
  /// What an earlier task left unfinished, and the base that it stands on.
  std::optional<Work> saved_work;
  std::string saved_base;
};
AFK_FIELDS(Slice, spec, task, is_built, saved_work, saved_base)

struct Plan {
  std::vector<Document> documents;
  std::vector<Slice> slices;
  /// Objectives to take up after this one, in order.
  std::vector<TaskSpec> continuations;
  /// How many of the last of those come from the objective before this one.
  std::size_t inherited_continuations = 0;
  /// What the agent at work has added. It counts only if that agent ends normally.
  std::vector<TaskSpec> proposed_slices;
  std::vector<TaskSpec> proposed_continuations;
  /// The slices' acceptance criteria when they were last accepted.
  std::optional<Strings> criteria;

  [[nodiscard]] const Document* document(const std::string& stage) const {
    const auto found = std::ranges::find(documents, stage, &Document::stage);
    return found == documents.end() ? nullptr : &*found;
  }
  [[nodiscard]] std::size_t slices_left() const {
    return static_cast<std::size_t>(std::ranges::count(slices, false, &Slice::is_built));
  }
};
AFK_FIELDS(Plan, documents, slices, continuations, inherited_continuations, proposed_slices, proposed_continuations,
           criteria)

/// One finding, however often and in whatever words it has come back.
struct Setback {
  std::string fingerprint;
  std::string title;
  std::string reproduction;
  /// What was said of each correction that did not help.
  Strings dead_ends;
  int times = 0;
};
AFK_FIELDS(Setback, fingerprint, title, reproduction, dead_ends, times)

}  // namespace afk
