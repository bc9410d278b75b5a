#pragma once

#include <map>
#include <set>
#include <vector>

#include "model/decision.hpp"
#include "model/effect.hpp"
#include "model/session.hpp"
#include "model/task.hpp"

namespace afk {

/// Everything about one session. The store holds exactly this, and every view is drawn from it.
struct State {
  Charter charter;
  Session session;
  /// The list's, in its order; then afkd's own two, the base's gate and the integration; then those added later.
  std::vector<Task> tasks;
  std::map<EffectId, Attempt> attempts;
  /// Asked for, and not yet answered.
  std::map<EffectId, Effect> pending;
  std::vector<Decision> decisions;
  std::vector<JournalEntry> journal;

  [[nodiscard]] bool is_active() const { return session.status == SessionStatus::active; }
  /// Whether an effect other than a message is pending.
  [[nodiscard]] bool has_work_pending() const {
    return std::ranges::any_of(pending,
                               [](const auto& entry) { return !std::holds_alternative<Notify>(entry.second); });
  }
  /// By its id, in any letter case.
  [[nodiscard]] std::optional<std::size_t> find_decision(std::string_view id) const;

  [[nodiscard]] const Task* base_task() const { return session.base_at ? &tasks[*session.base_at] : nullptr; }
  [[nodiscard]] bool is_base_red() const { return base_task() != nullptr && base_task()->state == TaskState::failed; }
  [[nodiscard]] const Task* integration_task() const {
    return session.integration_at ? &tasks[*session.integration_at] : nullptr;
  }
};

/// The parts of a State that one step touched.
struct Changes {
  std::set<std::size_t> tasks;
  std::vector<std::size_t> new_tasks;
  /// The tasks whose slices and proposed slices are all to be stored anew.
  std::set<std::size_t> plans;
  /// Single ones, by their task and their place in its list.
  std::set<std::pair<std::size_t, std::size_t>> slices;
  std::set<std::pair<std::size_t, std::size_t>> proposed_slices;
  std::set<EffectId> attempts;
  std::vector<EffectId> effects_started;
  std::vector<EffectId> effects_answered;
  std::set<std::size_t> decisions;
  std::vector<std::size_t> journal;
};

/// The tasks that a session answers for: not afkd's own, nor those that the list marks as done.
std::vector<const Task*> listed_tasks(const State& state);
/// The commands that must all pass for the task.
Strings gate_commands(const Settings& settings, const TaskSpec& task);
AgentChoice agent_for(const Settings& settings, const TaskSpec& task, const Stage& stage);
/// Never what cannot be undone or needs access: those are asked as escalating.
bool takes_its_recommendation(const Settings& settings, const Decision& decision);

/// What takes over while that choice's provider is away.
std::optional<AgentChoice> fallback_agent(const Settings& settings);
std::string short_commit(const std::string& commit);

}  // namespace afk
