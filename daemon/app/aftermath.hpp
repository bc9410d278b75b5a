#pragma once

#include "app/inspector.hpp"
#include "git/harvest.hpp"
#include "launch/provisions.hpp"

namespace afk {

/// What is left to do when a worker has ended, off the loop: take an agent's work in and inspect it, or read a gate's
/// log.
class Aftermath {
 public:
  /// `standards` are needed only with a shipment.
  Aftermath(std::optional<Standards> standards, const Attempt& attempt, Path folder, std::string ref, JobResult result);

  /// Blocks.
  AttemptEnded settle(const Repository& repository, const Variables& caller) &&;

 private:
  void read_gate_log();

  AttemptEnded ended_;
  Path folder_;
  Strings commands_;
  std::optional<Crop> crop_;
  std::optional<Standards> standards_;
};

/// Blocks. The prompt with the task's diff in the place that was left for it.
std::string with_diff(std::string_view prompt, const Repository& repository, const Variables& caller,
                      const std::string& base, const std::string& commit);

}  // namespace afk
