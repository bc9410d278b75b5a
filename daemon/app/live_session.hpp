#pragma once

#include <functional>
#include <list>

#include "app/performer.hpp"
#include "app/recorder.hpp"
#include "engine/engine.hpp"

namespace afk {

/// An active session: gives its engine events and the time, records each step, and only then acts on it.
class LiveSession {
 public:
  /// Called after each step is on record. Returns whether it wants to hear more.
  using Follower = std::function<bool(const LiveSession&, const std::vector<News>&)>;

  LiveSession(Loop& loop, Recorder& recorder, const Places& places, State state, Provisions provisions);

  void feed(const Event& event, Callback recorded = nullptr);
  void follow(Follower follower) { followers_.push_back(std::move(follower)); }

  /// It may be a step ahead of the record.
  [[nodiscard]] const State& state() const { return engine_.state(); }
  /// Never less than the time that has really passed, whatever is done to the system clock.
  [[nodiscard]] Time now() const;
  /// Nothing of it is running or waiting to be recorded.
  [[nodiscard]] bool is_at_rest() const { return unrecorded_ == 0 && state().pending.empty(); }
  [[nodiscard]] bool has_ended() const { return is_at_rest() && state().session.status != SessionStatus::active; }

 private:
  void act_on(const Step& step);

  Recorder& recorder_;
  Engine engine_;
  Performer performer_;
  Alarm alarm_;
  std::list<Follower> followers_;
  int unrecorded_ = 0;
};

}  // namespace afk
