#pragma once

#include <string>
#include <vector>

#include "common/file.hpp"
#include "common/text.hpp"
#include "common/time.hpp"
#include "proto/channel.hpp"
#include "worker/job.hpp"

namespace afk {

Fd watch_stop_signals();
/// In the environment of Job::revival.
void revive_daemon(const Variables& environment);

/// Everything that can call a job off: the daemon's word, a signal, and the session's deadline.
///
/// Losing the daemon is not among them. The worker starts another, carries on, and is adopted.
class Leash {
 public:
  Leash(Channel& daemon, const Job& job);

  /// Waits like wait_readable, at most until `until` on the since_boot clock, and returns early when called off.
  std::vector<bool> wait(std::vector<int> descriptors, Duration until);
  /// Why the job is to end; empty while it may go on.
  [[nodiscard]] const std::string& called_off() const { return reason_; }

  /// Of the session's time, as last extended.
  Duration remaining();

 private:
  void read_orders();
  void read_extension();
  void call_off(std::string_view reason);

  Channel& daemon_;
  bool daemon_is_there_ = true;
  Fd signals_;
  Fd alarm_;
  Duration deadline_;
  std::string reason_;
  Variables revival_;
  Path deadline_file_;
  bool ends_with_the_daemon_;
};

}  // namespace afk
