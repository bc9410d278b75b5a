#pragma once

// Views of a session that an agent drives.

#include "model/branch_facts.hpp"
#include "model/state.hpp"

namespace afk {

std::string start_text(const State& state);
/// "session=ID remaining=1h 59m status=active openAsks=0".
std::string tick_line(const State& state, Time now);
/// What its owner reads on their return. It ends with the next step.
std::string dashboard_text(const State& state, const std::optional<BranchFacts>& facts, Time now);
/// Where a session that an agent drives exports its files, from the project's root.
std::string export_folder(const Charter& charter);
/// The end of the dashboard. Its commands are indented.
std::string next_for_the_owner(const State& state, const std::optional<BranchFacts>& facts);

}  // namespace afk
