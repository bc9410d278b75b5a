#pragma once

// The keeper is afk-worker's second process. It lives inside the sandbox, where it starts every command and inherits
// every orphan, so nothing that an attempt starts can get away from it. It ends them all when the worker goes.

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <set>

#include "common/describe.hpp"
#include "common/text.hpp"
#include "common/time.hpp"

namespace afk {

enum class Order : std::uint8_t {
  /// Answered with the exit status, when it ends.
  run,
  /// To the running command's process group. Not answered.
  signal,
  /// What is running now is to survive sweeps. Answered with how many those are.
  spare,
  sweep,
  /// Makes `folder` a link to the one word of `argv`.
  link,
};
AFK_VALUES(Order, run, signal, spare, sweep, link)

/// Travels in a file, attached to the stream together with a command's standard descriptors.
struct KeeperRequest {
  Order order = Order::run;
  Strings argv;
  Variables environment;
  std::string folder;
  int signal = 0;
  /// For a command that works in silence: it is killed once it has had no processor time for this long.
  std::optional<Duration> stall_limit;
};
AFK_FIELDS(KeeperRequest, order, argv, environment, folder, signal, stall_limit)

/// Serves the stream on standard input until it closes.
[[noreturn]] void keep();

/// Kills every descendant that is not, and is not under, a spared child. The caller must be their keeper.
void end_descendants(const std::set<pid_t>& spared);

}  // namespace afk
