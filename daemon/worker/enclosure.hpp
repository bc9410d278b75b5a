#pragma once

#include <vector>

#include "common/system.hpp"
#include "proto/channel.hpp"
#include "worker/keeper.hpp"

namespace afk {

/// A keeper's process, inside the sandbox if there is one. Nothing outlives it, so a worker has one at a time.
class Enclosure {
 public:
  /// The keeper holds `slot_lock` until its last process is gone.
  Enclosure(Strings sandbox, int slot_lock);
  Enclosure(const Enclosure&) = delete;
  Enclosure& operator=(const Enclosure&) = delete;
  Enclosure(Enclosure&&) = delete;
  Enclosure& operator=(Enclosure&&) = delete;
  ~Enclosure();

  /// To be called before the others. Until then the sandbox starts by itself, and runs nothing.
  void await_start();
  void send(const KeeperRequest& request, std::vector<int> descriptors = {});
  int receive_status();
  /// Sends it, and returns the answer.
  int ask(const KeeperRequest& request);
  /// Readable when there is an answer.
  [[nodiscard]] int descriptor() const { return stream_.get(); }

 private:
  Fd complaints_ = anonymous_file();
  Fd stream_;
  Channel keeper_{-1, -1};
  pid_t process_ = 0;
  bool has_started_ = false;
};

}  // namespace afk
