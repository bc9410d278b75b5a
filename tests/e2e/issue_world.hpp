#pragma once

#include <algorithm>

#include "support/forge_world.hpp"

namespace afk {

/// Issues in and pull requests out, on a real Gitea and on the stand-in for GitHub.
class IssueWorld : public ForgeWorld {
 protected:
  IssueWorld() { settings["CI_TIMEOUT"] = "0"; }

  // NOLINTBEGIN(*-nodiscard)
  Number ready(const std::string& body = "", const std::string& author = "owner") const {
    return issue({.body = body, .labels = {"ready-for-agent"}, .author = author});
  }

  Report night(Strings words = {"run", "--issues"}) const {
    save_settings();
    return report(std::move(words));
  }
  // NOLINTEND(*-nodiscard)

  [[nodiscard]] PullRequest pull_for(Number issue) const {
    const auto all = pulls();
    const auto closes_it = [&](const PullRequest& pull) { return pull.body.contains(cat("Closes #", issue, '.')); };
    const auto found = std::ranges::find_if(all.rbegin(), all.rend(), closes_it);
    if (found == all.rend()) fail("no pull request closes ", issue);
    return *found;
  }

  /// What a reviewer is shown.
  [[nodiscard]] std::string files_of(const PullRequest& pull) const {
    return sh(cat("git fetch -qf ", git_url(), " '+refs/heads/*:refs/seen/*' && git diff --name-only refs/seen/",
                  pull.base, "...refs/seen/", pull.head, " | xargs"));
  }
};

}  // namespace afk
