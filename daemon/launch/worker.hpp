#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "common/json.hpp"
#include "loop/stream.hpp"
#include "worker/job.hpp"

namespace afk {

/// One afk-worker process, as the daemon sees it. It ends when this is dropped, once its job allows.
class Worker {
 public:
  /// Given nothing when the process has ended without an answer.
  using Answered = std::function<void(std::optional<JobResult>)>;

  /// Throws when it cannot start.
  static std::shared_ptr<Worker> start(Loop& loop, int slot_lock = -1);
  Worker(Loop& loop, Fd stream) : stream_(loop, std::move(stream), {}) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  Worker(Worker&&) = delete;
  Worker& operator=(Worker&&) = delete;
  ~Worker();

  /// One at a time.
  void ask(const Json& request, Answered answered);
  void interrupt();
  [[nodiscard]] bool is_alive() const { return signs_awaited_ == 2; }

 private:
  void answer(std::optional<JobResult> result);
  void on_sign_of_exit();

  Stream stream_;
  Answered answered_;
  /// The end of its output and its exit, in either order.
  int signs_awaited_ = 2;
};

}  // namespace afk
