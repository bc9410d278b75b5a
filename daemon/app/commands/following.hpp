#pragma once

#include "app/live_session.hpp"

namespace afk {

/// Prints the session's progress, and answers the call with its report when it ends.
void follow_to_the_end(LiveSession& session, const CallPtr& call);
/// The same after its status, unless the caller wants JSON or a panel.
void show_and_follow(LiveSession& session, const CallPtr& call);

}  // namespace afk
