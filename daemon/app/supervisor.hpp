#pragma once

#include <optional>

#include "common/text.hpp"
#include "loop/loop.hpp"

namespace afk {

/// systemd, when it started the daemon: the socket that it hands over, and the notices that it waits for. Without it,
/// all of this does nothing.
class Supervisor {
 public:
  /// Takes its variables out of the environment, so that no child sees them. Call it before any thread starts.
  Supervisor();

  /// Empty unless the daemon was socket-activated.
  Fd take_listener() { return std::move(listener_); }
  /// "READY=1".
  void tell(std::string_view news) const;
  /// How often it must hear "WATCHDOG=1", if at all.
  [[nodiscard]] std::optional<Duration> heartbeat() const { return heartbeat_; }

 private:
  Fd listener_;
  std::string address_;
  std::optional<Duration> heartbeat_;
};

/// Beats from the loop, so that a daemon which hangs is restarted.
class Heartbeat {
 public:
  Heartbeat(Loop& loop, const Supervisor& supervisor);

 private:
  void beat();

  const Supervisor& supervisor_;
  Alarm alarm_;
};

}  // namespace afk
