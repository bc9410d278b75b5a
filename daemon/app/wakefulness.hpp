#pragma once

#include <memory>

#include "loop/loop.hpp"

namespace afk {

/// Keeps the machine from sleeping, where the system lets a user do that. It lets go by itself if the daemon dies.
class Wakefulness {
 public:
  explicit Wakefulness(Loop& loop) : loop_(loop) {}
  void set(bool is_wanted);

 private:
  Loop& loop_;
  bool is_wanted_ = false;
  /// The inhibitor runs for as long as this is open.
  Fd lifeline_;
};

}  // namespace afk
