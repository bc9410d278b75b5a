#pragma once

// What the terminal's panel and the page both show of a session at one moment.

#include <map>

#include "common/json.hpp"
#include "model/state.hpp"

namespace afk {

/// What a running attempt has done so far. It comes from its worker's files, and is not on record.
struct Activity {
  std::string action;
  Usage usage;
};
using Activities = std::map<EffectId, Activity>;

/// The last thing that a log says was done. An agent's tools' output, which is indented, does not count.
std::string latest_action(std::string_view end_of_log, StageKind kind);

/// "good", "doubt", "bad", "busy", "held" or "idle".
std::string_view tone_of(TaskState state);

struct TaskGlance {
  /// The stage that is running, or else the task's state.
  std::string stage;
  /// Its latest action, or else why it is in that state.
  std::string detail;
  /// The time that its agents and gates have taken.
  Duration worked{};
  /// "$0.42"; "~$0.51" while an agent is at work. Empty when nothing is metered.
  std::string cost;
};
/// One for each of State::tasks.
std::vector<TaskGlance> glance_at_tasks(const State& state, const Activities& activities, Time now);

/// "5h 12m left (until Tue 07:00) · $3.10 of $20.00".
std::string budget_line(const State& state, Time now);
/// What keeps the whole session from going on.
Strings holdups(const State& state);
/// How many listed tasks have each tone, in the order of a progress bar.
std::vector<std::pair<std::string_view, std::size_t>> progress_parts(const State& state);
/// "950", "12k", "3.4M".
std::string round_count(std::int64_t count);

/// The parameters of the `view` notification.
Json panel_view(const State& state, const Activities& activities, Time now);

}  // namespace afk
