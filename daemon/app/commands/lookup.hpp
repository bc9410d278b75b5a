#pragma once

#include "app/daemon.hpp"

namespace afk {

/// A session as a command sees it, whether it is active or comes from the record.
struct Found {
  std::shared_ptr<const State> state;
  /// Null once it has ended.
  std::shared_ptr<LiveSession> live;

  [[nodiscard]] Time now() const { return live ? live->now() : state->session.updated; }
};

/// Finds the session that the call names, or else its project's latest.
void with_session(Daemon& daemon, const CallPtr& call, std::function<void(const Found&)> use);
/// Refuses, with exit 43, a project that has none.
std::shared_ptr<LiveSession> active_session(Daemon& daemon, const Call& call);

/// Prints the session's progress, and answers the call with its report when it ends.
void follow_to_the_end(LiveSession& session, const CallPtr& call);
Answer final_answer(const State& state, const Call& call);

}  // namespace afk
