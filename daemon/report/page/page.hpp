#pragma once

// The morning page. `report --html` saves it and `web` serves it.

#include "model/branch_facts.hpp"
#include "report/glance.hpp"
#include "report/html.hpp"

namespace afk {

struct PageFacts {
  const State& state;
  Time now;
  /// It is served by the daemon, so it has buttons, and fetches a diff when that is opened.
  bool is_live = false;
  Activities activities;
  /// By task, for a page that is not live.
  std::map<std::size_t, Html> diffs;
  /// For a session that an agent drives.
  std::optional<BranchFacts> branch;
};

/// `nonce` must be unguessable: it marks the one script that the browser may run.
std::string page_html(const PageFacts& facts, std::string_view nonce);

}  // namespace afk
