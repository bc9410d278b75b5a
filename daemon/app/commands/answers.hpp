#pragma once

// Answers that are drawn from the whole of a session, off the loop unless it is small.

#include "app/live_session.hpp"

namespace afk {

using Rendering = std::function<Answer(const State& state, Time now, bool as_json)>;

void reply_from_state(LiveSession& session, const CallPtr& call, Rendering render);
void reply_from_state(Loop& loop, State state, Time now, const CallPtr& call, Rendering render);

/// The session's JSON if that is asked for, and otherwise this text.
Rendering json_or(std::function<std::string(const State& state, Time now)> text);
/// The report, with the exit code that the session has earned.
Answer final_answer(const State& state, Time now, bool as_json);

}  // namespace afk
