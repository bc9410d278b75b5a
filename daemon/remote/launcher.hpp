#pragma once

#include <sys/types.h>

#include "common/error.hpp"
#include "common/file.hpp"
#include "common/system.hpp"
#include "worker/job.hpp"

namespace afk {

/// One run of a launcher, with `afk-worker --host` behind it.
class Launcher {
 public:
  explicit Launcher(const Posting& posting);
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;
  Launcher(Launcher&&) = delete;
  Launcher& operator=(Launcher&&) = delete;
  ~Launcher() { end(0ms); }

  [[nodiscard]] int output() const { return output_.get(); }
  [[nodiscard]] int input() const { return input_.get(); }
  /// Hangs up, and gives it so long to leave before it is told to.
  void end(Duration grace);
  /// Ends it, and adds what it had to say for itself to what was seen.
  std::string explain(std::string_view seen);

 private:
  Fd output_;
  Fd input_;
  Fd complaints_ = anonymous_file();
  pid_t pid_ = 0;
  int status_ = 0;
};

}  // namespace afk
