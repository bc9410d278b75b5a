#pragma once

#include "app/opening/forge_view.hpp"
#include "store/store.hpp"

namespace afk {

/// Blocks. The issues that can run, and the open pull requests that they stand on. The charter's notices say why each
/// of the others cannot. With no `numbers`, it takes those that have the label.
std::vector<Task> read_issue_source(ForgeView& view, Store& store, const std::vector<Number>& numbers,
                                    Charter& charter);

}  // namespace afk
