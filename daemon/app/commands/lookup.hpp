#pragma once

#include "app/daemon.hpp"

namespace afk {

using WithSession = std::function<void(const SessionPtr&)>;
using WithState = std::function<void(State)>;

/// Finds the session that the call names, or else its project's latest. With none, answers 43.
///
/// With `look`, a night that has ended and is only on record goes there instead, and needs no copy.
void with_session(Daemon& daemon, const CallPtr& call, WithSession use, WithState look = nullptr);
/// Gives a task's position among a session's ids, or refuses.
using ChooseTask = std::function<std::size_t(const std::string& session, const Strings& ids)>;
using WithTask = std::function<void(std::shared_ptr<const State>, std::size_t)>;
/// As with_session, but of a session that has ended, the state has only that task and its attempts.
void with_task(Daemon& daemon, const CallPtr& call, const ChooseTask& choose, const WithTask& use);
/// Finds the session, of any project, that asked the question.
void with_question(Daemon& daemon, const CallPtr& call, const std::string& id, WithSession use,
                   std::function<void()> otherwise);

/// Refuses an id that the session does not have. 3 and 03 are the same.
std::size_t task_named(const State& state, const std::string& id);
std::size_t task_named(const std::string& session, const Strings& ids, const std::string& id);

/// Throws 42, 43 or 44 for a session that is over. Ends one whose deadline has only just passed.
void require_active(const SessionPtr& session);
/// Allows what belongs to a wrap-up: throws 43 only once the session is completed.
void require_unreported(const SessionPtr& session);

/// For LiveSession::feed.
Callback then_reply(CallPtr call, Answer answer);

}  // namespace afk
