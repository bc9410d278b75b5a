#pragma once

// The daemon's one thread of decisions, and the ways to wait on it. Asio stays behind these headers: it is slow to
// compile.

#include <cstdint>
#include <functional>
#include <memory>

#include "common/error.hpp"
#include "common/file.hpp"
#include "common/time.hpp"

namespace boost::asio {
class io_context;
}

namespace afk {

using Callback = std::move_only_function<void()>;

/// Where blocking work runs.
enum class Lane : std::uint8_t {
  /// One thread, so in the order given.
  store,
  /// Git and the file system, several at once.
  work,
  /// A thread of its own, for what may take minutes: no agent's result is to wait behind a forge or a webhook.
  apart,
};

class Loop {
 public:
  Loop();
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  Loop(Loop&&) = delete;
  Loop& operator=(Loop&&) = delete;
  ~Loop();

  /// Returns after stop, once the lanes have finished what they were given.
  void run();
  void stop();
  /// From any thread.
  void post(Callback callback);

  /// Runs `work` on the lane, then `done` on the loop with its Result.
  template <class Work, class Done>
  void offload(Lane lane, Work work, Done done) {
    // By pointer: moving a lambda copies its const captures, and the lane must never be the last to hold one.
    run_on(lane, [this, work = std::move(work), done = std::make_unique<Done>(std::move(done))]() mutable {
      post([result = capture(work), done = std::move(done)]() mutable { (*done)(std::move(result)); });
    });
  }
  /// Destroys it off the loop, for what takes long to free.
  template <class Value>
  void discard(Value value) {
    if (is_running_) run_on(Lane::work, [value = std::move(value)] {});
  }

  /// Reaps a child once it has ended, and calls back with its exit status.
  void when_ended(int pid, std::function<void(int)> then);

  boost::asio::io_context& context();

 private:
  void run_on(Lane lane, Callback work);

  bool is_running_ = false;
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// Calls back whenever a descriptor can be read, for as long as it exists. The callback may destroy it.
class Watch {
 public:
  Watch(Loop& loop, Fd descriptor, std::function<void(int)> on_readable);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  Watch(Watch&&) = delete;
  Watch& operator=(Watch&&) = delete;
  ~Watch();

  [[nodiscard]] int descriptor() const;

 private:
  struct Parts;
  std::shared_ptr<Parts> parts_;
};

/// A timer that counts time spent suspended.
class Alarm {
 public:
  Alarm(Loop& loop, std::function<void()> ring);
  /// Replaces the earlier setting.
  void ring_in(Duration delay);

 private:
  Watch watch_;
};

}  // namespace afk
