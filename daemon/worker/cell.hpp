#pragma once

#include <functional>
#include <optional>

#include "common/process.hpp"
#include "common/system.hpp"
#include "worker/enclosure.hpp"
#include "worker/job.hpp"
#include "worker/leash.hpp"
#include "worker/log.hpp"

namespace afk {

/// A command whose output goes to the log, and the clocks that bind it.
struct Supervised {
  Strings argv;
  Variables environment;
  /// Empty: the worktree.
  Path folder;
  std::string input;
  Duration timeout{};
  Duration idle_timeout{};
  /// False for what must still run when the job is called off.
  bool interruptible = true;
  /// Given the standard output first.
  AgentReader* reader = nullptr;
  /// Called ten times a second or more.
  std::function<void()> meanwhile;
  /// Asked after all output: why it has had its share, if it has.
  std::function<std::optional<std::string>()> is_over_its_share;
};

struct Fate {
  /// Nothing when afkd ended it.
  std::optional<int> status;
  /// Why afkd ended it, unless that was only because it stayed on after its result.
  std::optional<Ending> cut_off;
  std::string why;
};

/// Runs an attempt's commands in its enclosure, whose start it waits for.
class Cell {
 public:
  Cell(Enclosure& enclosure, Path worktree, Duration idle_timeout, Leash& leash, Log& log);

  Fate supervise(const Supervised& command);
  /// Like afk::run, for tools that work in silence. Throws when it is cut off, or stalls.
  Output run(const Command& command, bool interruptible);
  /// Lets what is running now, such as a database that the set-up started, live on until the enclosure ends. Returns
  /// whether there was any.
  bool spare_survivors();
  /// Kills everything else.
  void sweep();

 private:
  struct Pipe {
    Pipe();
    Fd read_end;
    Fd write_end;
  };

  Fate await(const Supervised& command);
  /// Moves one buffer from each pipe to the log. False when both were empty.
  bool pump(AgentReader* reader);

  Enclosure& enclosure_;
  Path worktree_;
  Duration stall_limit_;
  Leash& leash_;
  Log& log_;
  Pipe output_;
  Pipe events_;
};

}  // namespace afk
