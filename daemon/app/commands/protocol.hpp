#pragma once

// What an agent says to its session: the one that drives it, or the agent of one task.

#include "app/live_session.hpp"

namespace afk {

struct Speaker {
  SessionPtr session;
  std::optional<std::size_t> task;
};

void tick_for(const Speaker& speaker, const CallPtr& call);
void ask_for(const Speaker& speaker, const CallPtr& call);
void check_for(const Speaker& speaker, const CallPtr& call);
void journal_for(const Speaker& speaker, const CallPtr& call);
void defer_for(const Speaker& speaker, const CallPtr& call);
void finding_for(const Speaker& speaker, const CallPtr& call);
void add_for(const Speaker& speaker, const CallPtr& call);

/// What `add` was given, but for its blockers. It is read as a task file would be, so that it has the same limits, and
/// its brief may have lines such as Verify:.
TaskSpec added_task(const Call& call);

/// A text parameter, within the limit on its size. Refuses one that is required and blank.
std::string words_in(const Call& call, std::string_view name);
/// The "wait" parameter.
Duration patience_of(const Call& call);
/// Refuses a speaker that has filled its share of the journal.
void require_room(const Speaker& speaker);

}  // namespace afk
