#pragma once

// What differs between operating systems. Each has one file that implements what system_posix.cpp does not.

#include <sys/types.h>

#include <cstdint>
#include <vector>

#include "common/file.hpp"
#include "common/text.hpp"
#include "common/time.hpp"

namespace afk {

/// A clock that counts time spent suspended and that nobody can set.
Duration since_boot();
/// Changes with every boot, and so says whether two readings of since_boot can be compared.
std::string boot_id();
/// Becomes readable when since_boot reaches the time last given to set_alarm.
Fd make_alarm();
void set_alarm(int alarm, Duration at);
/// Quiets an alarm that has rung. False when it has been set again since.
bool take_alarm(int alarm);

/// Sets a long-lived process up to hold many descriptors and little memory.
void prepare_to_serve();
void return_free_memory();

/// The folder that holds the running program.
Path own_folder();
/// A file with no name, gone when it is closed.
Fd anonymous_file();
/// Hints that the folders to be made in this one are unrelated, so that the file system keeps them apart.
void spread_out(const Path& folder);
/// In one step, if the file system can. Otherwise both stay where they are.
void swap_places(const Path& one, const Path& other);

struct Launch {
  /// The first word is a path; no search is made.
  Strings argv;
  Variables environment;
  Path folder = "/";
  /// They become the child's descriptors 0, 1, 2 and so on; -1 is /dev/null. It inherits no others.
  std::vector<int> descriptors;
  /// For a caller that has no terminal itself, a process group is enough, and cheaper.
  bool needs_a_session = true;
};

/// Starts a child in a process group of its own, with no terminal and with default signal handling.
pid_t spawn(const Launch& launch);

/// Readable once the process has ended. Unlike a process id, it never comes to mean another process.
Fd watch_process(pid_t pid);
void signal_process(int watched, int signal);
/// From now on, orphaned descendants become children of this process, and no peer can trace it.
void become_keeper_of_descendants();
void adopt_orphans(bool adopts);
/// It holds off sleep until its standard input closes.
Strings stay_awake_command();
std::vector<pid_t> own_children();
/// The processor time that a process group's members and their ended children have had, in the system's own unit.
std::uint64_t effort_of_group(pid_t group);
/// Readable when one of the signals is pending; they are no longer delivered in the usual way.
Fd watch_signals(const std::vector<int>& signals);
/// Consumes one pending signal.
void take_signal(int watched);

}  // namespace afk
