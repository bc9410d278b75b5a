#pragma once

#include <optional>
#include <string>

#include "common/describe.hpp"
#include "common/text.hpp"
#include "common/time.hpp"
#include "model/publication.hpp"

namespace afk {

/// A task as its author wrote it. Frozen when a session starts.
struct TaskSpec {
  std::string id;
  std::string title;
  std::string brief;
  /// The brief without what only tracks or places the task (status, box, number, blockers). Equal text is equal work.
  std::string identity;
  /// "tasks/03-cli.md:1", for messages.
  std::string origin;
  /// Ids exactly as the tasks they name spell them.
  Strings blocked_by;
  /// Those of them that only the order of the list implies. Like `identity`, it is not stored.
  Strings follows;
  bool done = false;

  std::string verify;
  std::optional<Duration> timeout;
  std::string agent;
  std::string model;
  std::string effort;
  Strings scope;
  bool changes_gate = false;
  /// The brief's acceptance criteria.
  Strings criteria;

  IssueOrigin issue;
  /// The task that it is a slice of.
  std::string parent;
  /// Its place in a sequence of objectives, from 1.
  int position = 1;
};
AFK_FIELDS(TaskSpec, id, title, brief, origin, blocked_by, done, verify, timeout, agent, model, effort, scope,
           changes_gate, criteria, issue, parent, position)

}  // namespace afk
