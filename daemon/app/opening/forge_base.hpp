#pragma once

#include "app/opening/forge_view.hpp"
#include "app/opening/request.hpp"
#include "store/store.hpp"

namespace afk {

/// Blocks. Gives the charter its forge, and its base as origin has it. Where the tasks come from the forge, reads them
/// into `tasks`. Returns the writes that forget the pull requests which need no more care.
Writes locate_on_the_forge(ForgeView& view, const Git& checkout, Store& store, const Request& request, Charter& charter,
                           std::vector<Task>& tasks);

}  // namespace afk
