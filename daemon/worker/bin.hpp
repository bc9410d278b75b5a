#pragma once

#include <atomic>
#include <thread>

#include "common/file.hpp"
#include "worker/leash.hpp"

namespace afk {

/// Takes folders such as node_modules out of the way at once, and deletes them while the job runs.
class Bin {
 public:
  Bin(Path folder, const Leash& leash) : folder_(std::move(folder)), leash_(leash) {}
  Bin(const Bin&) = delete;
  Bin& operator=(const Bin&) = delete;
  Bin(Bin&&) = delete;
  Bin& operator=(Bin&&) = delete;
  /// Waits until it is empty, unless the job was called off. The slot's next job deletes the rest.
  ~Bin();

  void take(int parent, const std::string& name);
  /// To be called once, after the last `take`.
  void start_emptying();

 private:
  Path folder_;
  const Leash& leash_;
  int taken_ = 0;
  std::atomic<bool> gives_up_ = false;
  std::thread emptying_;
};

}  // namespace afk
