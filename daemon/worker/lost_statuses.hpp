#pragma once

#include <string_view>
#include <vector>

namespace afk {

/// The commands of a bash script that can fail with nothing to show for it, not even an ERR trap: the `lint` of
/// `lint && unit; e2e` or of `lint & unit & wait`, or a `! grep TODO` on a line of its own. Each points into the
/// script, and one may hold another.
///
/// A command that only chooses what runs next is not among them. Nor is any of a script that is not understood.
std::vector<std::string_view> commands_with_lost_statuses(std::string_view script);

}  // namespace afk
