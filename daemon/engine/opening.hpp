#pragma once

#include <map>
#include <vector>

#include "model/state.hpp"

namespace afk {

/// How a task with the same text fared in an earlier session of the project.
struct Precedent {
  std::string session;
  std::string session_base;
  Progress progress;
};

/// The state of a session that has not yet done anything. `tasks` need only their spec and fingerprint.
///
/// `precedents` go by fingerprint. A delivered one is not run again, and an unfinished one lends its saved work.
State opening_state(Charter charter, Time deadline, std::vector<Task> tasks,
                    const std::map<std::string, Precedent>& precedents);

}  // namespace afk
