#pragma once

#include "common/describe.hpp"
#include "common/text.hpp"
#include "common/time.hpp"

namespace afk {

/// What `--on` calls the daemon's own machine.
constexpr std::string_view local_machine = "local";

/// A place where attempts run: this machine, or whatever a launcher leads to.
struct Machine {
  std::string name;
  /// Shell words, to which the worker's command line is appended. Empty for this machine.
  std::string command;
  /// Attempts at once; 0 leaves that to JOBS.
  int slots = 0;
  bool runs_agents = true;
  bool runs_gates = true;
  /// It leads to many machines, so VERIFY_LOCK does not hold it to one gate.
  bool is_pool = false;
  /// It gives each worker a container, in which no sandbox is started.
  bool isolates = false;
  /// Folders to put first on the PATH there, and where the worker keeps its files.
  std::string path;
  std::string folder;
  /// Secret variables of the caller's: for the launcher's own use, and for the worker.
  Strings pass_env;
  Strings send_env;
  Duration queue_timeout = 10min;
  Duration silence_timeout = 1min;
  Duration reconnect_timeout = 10min;

  [[nodiscard]] bool is_local() const { return command.empty(); }
};
AFK_FIELDS(Machine, name, command, slots, runs_agents, runs_gates, is_pool, isolates, path, folder, pass_env, send_env,
           queue_timeout, silence_timeout, reconnect_timeout)

}  // namespace afk
