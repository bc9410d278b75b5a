#pragma once

#include <functional>
#include <list>

#include "app/exporter.hpp"
#include "app/messenger.hpp"
#include "app/performer.hpp"
#include "engine/engine.hpp"
#include "model/state_copy.hpp"

namespace afk {

/// Whether it can be rendered or freed on the loop, without holding others up.
bool is_small(const State& state);

class LiveSession;
using SessionPtr = std::shared_ptr<LiveSession>;

/// What all sessions share.
struct Services {
  Loop& loop;
  const Places& places;
  Recorder& recorder;
  Bots& bots;
  /// Answers a call on the socket of one attempt.
  std::function<void(const SessionPtr&, EffectId, const CallPtr&)> serve_attempt;
};

/// A session in memory: gives its engine events and the time, records each step, and only then acts on it.
class LiveSession : public std::enable_shared_from_this<LiveSession> {
 public:
  /// Called after each step is on record. Returns whether it wants to hear more.
  using Follower = std::function<bool(LiveSession&, const std::vector<News>&)>;

  LiveSession(Services& services, Engine engine, Provisions provisions, Contact contact);
  LiveSession(const LiveSession&) = delete;
  LiveSession& operator=(const LiveSession&) = delete;
  LiveSession(LiveSession&&) = delete;
  LiveSession& operator=(LiveSession&&) = delete;
  ~LiveSession();

  void feed(const Event& event, Callback recorded = nullptr);
  void hear_from_agent(bool is_tick) { engine_.hear_from_agent(now(), is_tick); }
  void follow(Follower follower) { followers_.push_back(std::move(follower)); }
  /// Calls `then` once: when a recorded step has made `is_ready` true, or after `limit`.
  void await(Duration limit, std::function<bool()> is_ready, Callback then);
  void drop_followers() { followers_.clear(); }

  /// It may be a step ahead of the record.
  [[nodiscard]] const State& state() const { return engine_.state(); }
  /// For another thread. A large state takes several turns of the loop, and is as it was in the last of them.
  void copy_state(std::function<void(State)> use);
  Messenger& messenger() { return messenger_; }
  [[nodiscard]] Loop& loop() const { return loop_; }
  /// Never less than the time that has really passed, whatever is done to the system clock.
  [[nodiscard]] Time now() const;
  /// Nothing of it is running or waiting to be recorded, and its last messages have had a moment to leave.
  [[nodiscard]] bool is_at_rest() const;
  [[nodiscard]] bool has_ended() const { return has_ended_; }

 private:
  void act_on(const Step& step);
  void go_on_copying(std::list<StateCopy>::iterator copy, std::function<void(State)> use);

  Services& services_;
  /// A session that the loop itself holds outlives the services.
  Loop& loop_;
  Engine engine_;
  Performer performer_;
  Messenger messenger_;
  Exporter exporter_;
  Alarm alarm_;
  std::list<Follower> followers_;
  std::list<StateCopy> copies_;
  int unrecorded_ = 0;
  bool has_ended_;
  /// On the since_boot clock.
  std::optional<Duration> linger_until_;
};

}  // namespace afk
