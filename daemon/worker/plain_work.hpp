#pragma once

#include <optional>
#include <string>

#include "worker/job.hpp"

namespace afk {

struct PlainWork {
  std::string head;
  std::string tree;
  /// Empty when the head is still the job's commit.
  std::string pack;
};

/// Reads what most agents leave, a few small commits on their own branch and no other ref, without starting git twice.
/// Nothing for anything else.
///
/// This runs outside the sandbox, so it follows no link and reads a bounded amount. The vault checks the pack as it
/// does git's.
std::optional<PlainWork> read_plain_work(const Job& job);

}  // namespace afk
