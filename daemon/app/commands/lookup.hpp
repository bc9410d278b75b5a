#pragma once

#include "app/daemon.hpp"

namespace afk {

using WithSession = std::function<void(const SessionPtr&)>;

/// Finds the session that the call names, or else its project's latest. With none, answers 43.
void with_session(Daemon& daemon, const CallPtr& call, WithSession use);
/// Finds the session, of any project, that asked the question.
void with_question(Daemon& daemon, const CallPtr& call, const std::string& id, WithSession use,
                   std::function<void()> otherwise);

/// Refuses an id that the session does not have. 3 and 03 are the same.
std::size_t task_named(const State& state, const std::string& id);

/// Throws 42, 43 or 44 for a session that is over. Ends one whose deadline has only just passed.
void require_active(const SessionPtr& session);
/// Allows what belongs to a wrap-up: throws 43 only once the session is completed.
void require_unreported(const SessionPtr& session);

/// Prints the session's progress, and answers the call with its report when it ends.
void follow_to_the_end(LiveSession& session, const CallPtr& call);

using Rendering = Answer (*)(const State& state, Time now, bool as_json);
/// Off the loop, for a large session.
void reply_from_state(const LiveSession& session, const CallPtr& call, Rendering render);
Answer status_answer(const State& state, Time now, bool as_json);
Answer final_answer(const State& state, Time now, bool as_json);

/// For LiveSession::feed.
Callback then_reply(CallPtr call, Answer answer);

}  // namespace afk
