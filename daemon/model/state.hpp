#pragma once

#include <map>
#include <set>
#include <vector>

#include "model/effect.hpp"
#include "model/session.hpp"
#include "model/task.hpp"

namespace afk {

/// Everything about one session. The store holds exactly this, and every view is drawn from it.
struct State {
  Charter charter;
  Session session;
  /// In the list's order, then the integration if there is to be one.
  std::vector<Task> tasks;
  std::map<EffectId, Attempt> attempts;
  /// Asked for, and not yet answered.
  std::map<EffectId, Effect> pending;

  [[nodiscard]] const Task* integration_task() const {
    return !tasks.empty() && tasks.back().is_integration() ? &tasks.back() : nullptr;
  }
};

/// The parts of a State that one step touched.
struct Changes {
  std::set<std::size_t> tasks;
  std::set<EffectId> attempts;
  std::vector<EffectId> effects_started;
  std::vector<EffectId> effects_answered;
};

/// The commands that must all pass for the task.
Strings gate_commands(const Settings& settings, const TaskSpec& task);
std::string agent_for(const Settings& settings, const TaskSpec& task);
std::string short_commit(const std::string& commit);

}  // namespace afk
