// Compiled by the lint step, and never yet run.

#include <fcntl.h>
#include <libproc.h>
#include <mach-o/dyld.h>
#include <malloc/malloc.h>
#include <sys/event.h>
#include <sys/sysctl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <ctime>
#include <mutex>

#include "common/error.hpp"
#include "common/process.hpp"
#include "common/system_posix.hpp"

namespace afk {
namespace {

// Timers, processes and signals are each a kqueue, which is readable while it holds an event.
Fd make_queue() { return checked(kqueue(), "cannot make a kqueue"); }

bool change(int queue, std::uintptr_t subject, std::int16_t filter, std::uint16_t action, std::uint32_t notes = 0,
            std::intptr_t data = 0) {
  const struct kevent event{.ident = subject, .filter = filter, .flags = action, .fflags = notes, .data = data};
  return kevent(queue, &event, 1, nullptr, 0, nullptr) == 0;
}

bool take_event(int queue) {
  struct kevent event{};
  const timespec no_wait{};
  return kevent(queue, nullptr, 0, &event, 1, &no_wait) > 0;
}

/// A kqueue cannot be asked which process it watches.
struct Watched {
  std::mutex turn;
  std::map<int, pid_t> by_queue;
};

Watched& watched_processes() {
  static Watched all;
  return all;
}

std::vector<pid_t> list_processes(std::uint32_t relation, pid_t to) {
  const auto subject = static_cast<std::uint32_t>(to);
  // Asked with no buffer, it gives the bytes that all the system's processes would need.
  const int room = std::max(proc_listpids(relation, subject, nullptr, 0), 0);
  std::vector<pid_t> found(static_cast<std::size_t>(room) / sizeof(pid_t));
  if (proc_listpids(relation, subject, found.data(), room) < 0) fail_with_errno("cannot list processes");
  std::erase(found, 0);
  return found;
}

}  // namespace

// Unlike Linux's, this CLOCK_MONOTONIC runs on during sleep.
Duration since_boot() {
  return std::chrono::floor<Duration>(std::chrono::nanoseconds(clock_gettime_nsec_np(CLOCK_MONOTONIC_RAW)));
}

std::string boot_id() {
  std::array<char, 64> id{};
  auto size = id.size() - 1;
  if (sysctlbyname("kern.bootsessionuuid", id.data(), &size, nullptr, 0) != 0) fail_with_errno("kern.bootsessionuuid");
  return id.data();
}

Fd make_alarm() { return make_queue(); }

void set_alarm(int alarm, Duration at) {
  change(alarm, 0, EVFILT_TIMER, EV_DELETE);
  const auto delay = std::max<Duration>(at - since_boot(), 1ms);
  if (!change(alarm, 0, EVFILT_TIMER, EV_ADD | EV_ONESHOT, NOTE_MACH_CONTINUOUS_TIME, delay.count()))
    fail_with_errno("cannot set a timer");
}

bool take_alarm(int alarm) { return take_event(alarm); }

void prepare_to_serve() { allow_many_descriptors(); }

void return_free_memory() { malloc_zone_pressure_relief(nullptr, 0); }

Path own_folder() {
  std::array<char, PATH_MAX> path{};
  std::uint32_t size = path.size();
  if (_NSGetExecutablePath(path.data(), &size) != 0) fail("this program's path is too long");
  return fs::canonical(path.data()).parent_path();
}

Fd anonymous_file() {
  auto name = (fs::temp_directory_path() / "afk.XXXXXX").string();
  auto file = checked(mkostemp(name.data(), O_CLOEXEC), "cannot make a temporary file");
  unlink(name.c_str());
  return file;
}

void spread_out(const Path& /*folder*/) {}

void swap_places(const Path& one, const Path& other) { renamex_np(one.c_str(), other.c_str(), RENAME_SWAP); }

int close_the_rest(posix_spawn_file_actions_t& /*actions*/, int /*kept*/) { return POSIX_SPAWN_CLOEXEC_DEFAULT; }

Fd watch_process(pid_t pid) {
  if (pid <= 0) return {};
  auto queue = make_queue();
  if (!change(queue.get(), static_cast<std::uintptr_t>(pid), EVFILT_PROC, EV_ADD, NOTE_EXIT)) {
    if (errno != ESRCH) return {};
    // It has ended already, though it may still wait to be reaped.
    change(queue.get(), 0, EVFILT_USER, EV_ADD, NOTE_TRIGGER);
  }
  const std::scoped_lock lock(watched_processes().turn);
  watched_processes().by_queue[queue.get()] = pid;
  return queue;
}

void signal_process(int watched, int signal) {
  const std::scoped_lock lock(watched_processes().turn);
  const auto found = watched_processes().by_queue.find(watched);
  // Once it has ended, its id may be another's.
  if (found != watched_processes().by_queue.end() && !wait_readable({watched}, 0ms)[0]) kill(found->second, signal);
}

// To look into another process takes an entitlement here, so there is nothing to shut out.
void become_keeper_of_descendants() {}

// Orphans always go to launchd, so a process that outlives its parent is lost from sight.
void adopt_orphans(bool /*adopts*/) {}

Strings stay_awake_command() { return {"caffeinate", "-i", "-s", "cat"}; }

std::vector<pid_t> own_children() { return list_processes(PROC_PPID_ONLY, getpid()); }

std::uint64_t effort_of_group(pid_t group) {
  std::uint64_t effort = 0;
  for (const auto pid : list_processes(PROC_PGRP_ONLY, group)) {
    rusage_info_v1 use{};
    // NOLINTNEXTLINE(*-reinterpret-cast): as the call is declared
    if (proc_pid_rusage(pid, RUSAGE_INFO_V1, reinterpret_cast<rusage_info_t*>(&use)) != 0) continue;
    effort += use.ri_user_time + use.ri_system_time + use.ri_child_user_time + use.ri_child_system_time;
  }
  return effort;
}

Fd watch_signals(const std::vector<int>& signals) {
  auto queue = make_queue();
  for (const int signal : signals) {
    // A kqueue also hears ignored signals. To ignore SIGCHLD would discard exit statuses, and it does nothing anyway.
    if (signal != SIGCHLD) std::ignore = std::signal(signal, SIG_IGN);
    if (!change(queue.get(), static_cast<std::uintptr_t>(signal), EVFILT_SIGNAL, EV_ADD))
      fail_with_errno("cannot watch signals");
  }
  return queue;
}

void take_signal(int watched) { take_event(watched); }

}  // namespace afk
