#pragma once

#include "app/opening/forge_view.hpp"
#include "app/opening/request.hpp"

namespace afk {

/// What `sync` finds to do.
struct StackWork {
  /// A session has one base, so they are all of pull requests that end in this branch.
  std::string base_branch;
  std::vector<Task> tasks;
  /// Pull requests that need no more looking after.
  std::vector<Number> finished;
};

/// Blocks.
StackWork read_stack_source(ForgeView& view, const Request& request, Charter& charter);

}  // namespace afk
