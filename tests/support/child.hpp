#pragma once

#include "common/process.hpp"

namespace afk {

/// A program that runs beside the test, and is killed with this object.
class Child {
 public:
  explicit Child(const Command& command);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  Child(Child&&) = delete;
  Child& operator=(Child&&) = delete;
  ~Child();

  /// Its standard output so far.
  [[nodiscard]] std::string printed() const;
  /// Waits for the first line that it prints.
  [[nodiscard]] std::string announcement() const;
  [[nodiscard]] pid_t pid() const { return pid_; }
  void signal(int number) const;
  Output finish();

 private:
  Fd out_ = anonymous_file();
  Fd err_ = anonymous_file();
  pid_t pid_ = 0;
};

}  // namespace afk
