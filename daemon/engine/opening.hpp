#pragma once

#include <map>
#include <vector>

#include "model/precedent.hpp"
#include "model/state.hpp"

namespace afk {

/// The state of a session that has not yet done anything. `tasks` need only their spec and fingerprint.
///
/// `precedents` go by fingerprint. A delivered one is not run again, and an unfinished one lends its saved work.
State opening_state(Charter charter, Time deadline, std::vector<Task> tasks,
                    const std::map<std::string, Precedent>& precedents);

/// For work that is made, so that only what has changed around it is done again.
void take_up_again(const Settings& settings, Task& task, const Progress& old);
/// Its publication, without what held only for its own session.
Publication carried_on(const Progress& old);

}  // namespace afk
