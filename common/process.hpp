#pragma once

#include <string>
#include <vector>

#include "common/system.hpp"

namespace afk {

/// A short-lived program whose output is wanted whole.
struct Command {
  /// A first word with no slash is looked up on the environment's PATH.
  Strings argv;
  Variables environment;
  Path folder = "/";
  std::string input;
  /// When set, these replace `input` and the captured output.
  int input_fd = -1;
  int output_fd = -1;
  Duration limit = 30min;
  /// How long it may go without printing anything.
  Duration idle_limit = longest_duration;
};

struct Output {
  /// The exit code, or 128 plus the signal.
  int status = 0;
  std::string out;
  std::string err;
};

/// Blocks until it ends. Throws when it cannot start or outlives a limit.
Output run(const Command& command);

/// An anonymous file that holds `bytes`, positioned at its start.
Fd file_holding(std::string_view bytes);
/// Everything in a file that a child wrote.
std::string read_back(const Fd& file);
/// Waits for a child; returns what Output::status would hold.
int reap(pid_t pid);
int status_from_wait(int raw);
/// The positions of the descriptors that can be read, or none after `limit`. Negative descriptors are passed over.
std::vector<bool> wait_readable(const std::vector<int>& descriptors, Duration limit);
Variables own_environment();

}  // namespace afk
