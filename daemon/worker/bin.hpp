#pragma once

#include <atomic>
#include <thread>

#include "common/file.hpp"

namespace afk {

/// Takes folders such as node_modules out of the way at once, and deletes them while the job runs.
class Bin {
 public:
  explicit Bin(Path folder) : folder_(std::move(folder)) {}
  Bin(const Bin&) = delete;
  Bin& operator=(const Bin&) = delete;
  Bin(Bin&&) = delete;
  Bin& operator=(Bin&&) = delete;
  /// Stops deleting. The slot's next job does the rest.
  ~Bin();

  void take(int parent, const std::string& name);
  /// To be called once, after the last `take`.
  void start_emptying();

 private:
  Path folder_;
  int taken_ = 0;
  std::atomic<bool> gives_up_ = false;
  std::thread emptying_;
};

}  // namespace afk
