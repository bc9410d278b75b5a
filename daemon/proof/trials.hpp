#pragma once

// Two questions about whether a gate's pass says anything of the change.

#include <set>

#include "common/text.hpp"
#include "model/diff.hpp"

namespace afk {

/// Ruins the changed source files, or the changed tests when there is nothing else. `spared` are the gate's own.
std::vector<Edit> spoil(const Diff& diff, const std::set<std::string>& spared);
/// Takes the change back and leaves its tests. Empty unless it has both.
std::vector<Edit> leave_only_tests(const Diff& diff, const std::set<std::string>& spared);

}  // namespace afk
