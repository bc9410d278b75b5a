#pragma once

#include <mutex>

#include "model/precedent.hpp"
#include "store/database.hpp"
#include "store/writes.hpp"

namespace afk {

/// The record of every session. It blocks, and any thread may call it.
class Store {
 public:
  /// A session's record of a task includes what it carried over, so older ones add only work from other bases.
  static constexpr std::int64_t most_precedents = 10;

  explicit Store(const Path& path);

  /// In one durable transaction.
  void apply(const Writes& writes);

  State load(const std::string& session);
  /// Only its charter and session, and its tasks while it has no yield.
  State load_outline(const std::string& session);
  /// Its charter and session, with that task as its only one, and the task's attempts.
  State load_task(const std::string& session, std::size_t index);
  Strings task_ids(const std::string& session);
  /// Those that are active, have messages to send, or have guarded a conversation since that time.
  Strings unsettled_sessions(Time guarded_since);
  std::optional<std::string> session_that_asked(const std::string& decision);
  /// What write_for_bot stored, by bot.
  Variables bot_memories();
  /// Newest first.
  Strings sessions_of(const std::string& project);
  /// Newest first. With no project, those of all.
  Strings recent_sessions(const std::string& project, std::int64_t most, bool with_attempts = false);
  Strings latest_of_each_project();
  Strings sessions_ended_before(const std::string& project, Time time);
  /// The project's latest tasks with this fingerprint that left work, newest first. At most `most_precedents`.
  std::vector<Precedent> precedents(const std::string& project, const std::string& fingerprint);
  /// For each pull request that afkd looks after, the task that last did. By number.
  std::vector<Task> published_tasks(const std::string& project);
  struct WatchedNight {
    Caps spent;
    /// The reason, if one of them was stopped or ran out.
    std::string ended_by;
  };
  /// Of the sessions that a watch has opened since then.
  WatchedNight watched_night(const std::string& project, Time since);

 private:
  std::mutex turn_;
  Database database_;
  /// Apart, so that no night waits for a long look at history.
  std::mutex turn_to_read_;
  Database reader_;
};

}  // namespace afk
