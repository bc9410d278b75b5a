#pragma once

#include <string>
#include <vector>

#include "loop/loop.hpp"
#include "store/store.hpp"

namespace afk {

/// Commits to the store off the loop. What arrives during one commit shares the next.
class Recorder {
 public:
  Recorder(Loop& loop, Store& store);

  /// Calls back, in order, once the writes are on disk. While the store fails it keeps trying, and nothing is called.
  /// `follow_up` runs in between, on the store's thread.
  void commit(Writes writes, Callback committed, Callback follow_up = nullptr);
  /// Why the last commit failed; empty when it did not.
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  void flush();
  void on_flushed(const Result<void>& result);

  struct Batch {
    Writes writes;
    std::vector<Callback> follow_ups;
    std::vector<Callback> callbacks;
  };

  Loop& loop_;
  Store& store_;
  Alarm retry_;
  Batch waiting_;
  Batch writing_;
  bool busy_ = false;
  std::string problem_;
};

}  // namespace afk
