#pragma once

#include <map>
#include <memory>

#include "app/live_session.hpp"

namespace afk {

/// The active sessions, at most one for each project.
class Sessions {
 public:
  /// Holds a project's place while its session is being prepared.
  using Reservation = std::shared_ptr<const std::string>;

  Sessions(Loop& loop, const Places& places, Store& store, Recorder& recorder);

  /// Picks up what an earlier daemon left active.
  void resume_all();
  /// Refuses a project that has a session.
  Reservation reserve(const std::string& project);
  LiveSession& open(State state, Provisions provisions);
  [[nodiscard]] std::shared_ptr<LiveSession> find(const std::string& project) const;
  /// Interrupts every attempt, and calls back once their work is saved.
  void suspend_all(Callback suspended);

 private:
  LiveSession& adopt(State state, Provisions provisions);
  void retire(const std::string& project);
  void clear_away(const std::string& session);
  void check_suspension();

  Loop& loop_;
  const Places& places_;
  Store& store_;
  Recorder& recorder_;
  std::map<std::string, std::shared_ptr<LiveSession>> live_;
  std::map<std::string, std::weak_ptr<const std::string>> reserved_;
  bool suspending_ = false;
  Callback suspended_;
};

/// Makes the session's folder, which no other session of any project then gets.
std::string claim_session_id(const Places& places, Time now, Duration utc_offset);
/// Blocks. Keeps them, for this daemon's successors, until the session ends.
void save_provisions(const Places& places, const std::string& session, const Provisions& provisions);

}  // namespace afk
