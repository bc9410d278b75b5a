#pragma once

#include <vector>

#include "model/forge.hpp"
#include "model/task_spec.hpp"

namespace afk {

struct IssueReading {
  /// Complete but for `blocked_by`.
  TaskSpec spec;
  /// The forge's own and those in its text. Whether the latter are open is not known here.
  std::vector<IssueLink> blockers;
  /// Why it is no task. Empty when it is one.
  std::string left_out;
};

/// One reading for each issue. A mistake in one leaves out that one alone.
std::vector<IssueReading> read_issues(const std::vector<Issue>& issues, const Remote& remote, const std::string& label,
                                      Strings& notices);
/// The issues of this repository that a pull request says it closes.
std::vector<Number> issues_closed_by(const PullRequest& pull);

}  // namespace afk
