#pragma once

// The inside of the engine: what its parts share while they handle one event.

#include <deque>
#include <set>
#include <utility>

#include "engine/engine.hpp"
#include "engine/names.hpp"
#include "model/graph.hpp"
#include "model/verdicts.hpp"

namespace afk {

/// Indexes over a State that keep the cost of an event independent of the number of tasks. Never stored.
struct Board {
  explicit Board(const State& state);
  /// Takes in the state's last task.
  void add_last(const State& state);

  /// Longest remaining chain first, then the list's order.
  using Queue = std::set<std::pair<int, std::size_t>>;

  Graph graph;
  UniqueNames ids{'-'};
  BranchNames branch_names;
  /// Per task, the blockers that do not yet let it start.
  Indexes unmet;
  Queue for_agent;
  Queue for_gate;
  std::set<std::pair<Time, std::size_t>> asleep;
  std::set<std::size_t> unexported;
  std::set<std::size_t> scope_holders;
  std::set<std::size_t> behind_scopes;
  /// Those, by the task that they are behind and then by their glob that overlaps it. Some may have left since.
  using ScopeLines = std::map<std::string, Queue>;
  std::map<std::size_t, ScopeLines> scope_lines;
  /// They have done all that they may before a blocker moves on.
  std::set<std::size_t> awaiting_blockers;
  std::set<std::size_t> on_errands;
  std::set<std::size_t> behind_errands;
  /// Engine::standard_setters.
  std::set<std::size_t> standard_setters;
  /// Publication::is_under_way.
  std::set<std::size_t> at_the_forge;
  /// Publication::is_owed, and not being told now.
  std::set<std::size_t> owed_to_the_forge;
  /// The gates that have given a verdict, by their tree and commands.
  std::map<std::string, std::vector<EffectId>> gate_runs;
  /// The decisions that are pending.
  std::set<std::size_t> open_questions;
  /// When to interrupt an attempt whose agent has put a question and is still there.
  std::map<EffectId, Time> dismissals;
  /// While a slot is kept free for a dependant: when to think again.
  std::optional<Time> reserved_until;

  int agents_at_work = 0;
  int gates_at_work = 0;
  /// Neither counts afkd's own two tasks, and the second counts no slices.
  std::size_t in_flight = 0;
  std::size_t delivered = 0;
  bool exporting = false;
  Time next_export;
  bool suspended = false;
  Time listening_until;
  /// The tasks that are left cannot go on in this session.
  bool is_at_a_standstill = false;
};

/// Whether it can change what later work is held to, once it is delivered.
bool sets_standards(const Task& task);

struct Turn {
  State& state;
  Board& board;
  Time now;
  Step step;
  /// Tasks that may be able to move on.
  std::deque<std::size_t> to_advance;
  /// Tasks that have just been sealed with a GO.
  Indexes sealed;

  [[nodiscard]] const Settings& settings() const { return state.charter.settings; }
  [[nodiscard]] const Task& task(std::size_t index) const { return state.tasks[index]; }
  /// Whether new work may start.
  [[nodiscard]] bool is_open() const { return !state.session.ending && !board.suspended; }

  /// The task, marked for storing, but for its plan's slices.
  Task& edit(std::size_t index);
  /// The task's plan, marked for storing with all its slices.
  Plan& edit_plan(std::size_t index);
  /// The task that answers for this one: its parent, or else itself.
  [[nodiscard]] std::size_t whole_of(std::size_t index) const;
  /// Its blockers must be there already, and its plan has no slices. References to tasks do not outlive this.
  std::size_t append(Task task);
  /// Makes the board anew, and lets every task move on.
  void look_afresh();
  void set_state(std::size_t index, TaskState to, std::string reason);
  /// Sets the state and tells watchers.
  void announce(std::size_t index, TaskState to, std::string reason);
  void tell(std::string task_id, std::string text);
  void write_journal(JournalEntry entry);
  /// By every medium that the owner has.
  void notify(Notify message);
  /// Notifies, unless that topic has been raised and not cleared.
  void alert(const std::string& topic, std::string text);
  void clear_alert(const std::string& topic) { std::erase(state.session.alerts, topic); }
  /// Interrupts every attempt. The session closes once they have ended.
  void begin_ending(SessionStatus status, std::string reason);
  void interrupt_attempts();
  /// If it has one under way.
  void interrupt_attempt_of(std::size_t index);
  EffectId start(Effect effect);
  /// Removes a pending effect; nothing when the answer is stale.
  std::optional<Effect> answer(EffectId id);
};

/// One second, doubled for each further failure, up to a quarter of an hour.
Duration backoff(int failures);

}  // namespace afk
