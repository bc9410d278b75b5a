#pragma once

// What the owner and a driving agent can do to a session as a whole, and what limits it.

#include "engine/turn.hpp"

namespace afk {

void on(Turn& turn, const Journaled& event);
void on(Turn& turn, const StopRequested& event);
void on(Turn& turn, const Troubled& event);
void on(Turn& turn, const AttemptPlaced& event);
void on(Turn& turn, const LauncherFailed& event);
void on(Turn& turn, const Counted& event);
void on(Turn& turn, const PauseSet& event);
void on(Turn& turn, const HoldSet& event);
void on(Turn& turn, const Extended& event);
void on(Turn& turn, const ReachChanged& event);
void on(Turn& turn, const AllowanceRead& event);
void on(Turn& turn, const GuardChanged& event);
void on(Turn& turn, const Reported& event);

/// Which budget is used up, in words.
std::optional<std::string> spent_budget(const State& state, Time now);
/// Writes checkpoints, and tells the owner of a driving agent that has gone quiet.
void watch_the_agent(Turn& turn);
Time next_look_at_the_agent(const State& state);

}  // namespace afk
