#include <fcntl.h>
#include <linux/fs.h>
#include <malloc.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>

#include "common/error.hpp"
#include "common/folder.hpp"
#include "common/system_posix.hpp"

namespace afk {
namespace {

// The columns of /proc/PID/stat, counted from the one after the command's name.
constexpr std::size_t parent_column = 1;
constexpr std::size_t group_column = 2;
constexpr std::array<std::size_t, 4> time_columns{11, 12, 13, 14};

template <class Visit>
void for_each_process(const Visit& visit) {
  for (const auto& name : names_in(open_file("/proc", O_RDONLY).get())) {
    const auto pid = parse_integer(name);
    if (!pid) continue;
    const auto status = capture([&] { return read_file(cat("/proc/", name, "/stat")); }).value_or("");
    const auto columns = split(std::string_view(status).substr(status.rfind(')') + 1), " ");
    if (columns.size() > time_columns.back()) visit(static_cast<pid_t>(*pid), columns);
  }
}

}  // namespace

Duration since_boot() {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::floor<Duration>(std::chrono::nanoseconds(now.tv_nsec));
}

std::string boot_id() { return std::string(trim(read_file("/proc/sys/kernel/random/boot_id"))); }

Fd make_alarm() { return checked(timerfd_create(CLOCK_BOOTTIME, TFD_CLOEXEC | TFD_NONBLOCK), "cannot make a timer"); }

void set_alarm(int alarm, Duration at) {
  at = std::max(at, 1ms);  // Zero would switch it off.
  const itimerspec when{.it_value = {.tv_sec = at / 1s, .tv_nsec = std::chrono::nanoseconds(at % 1s).count()}};
  if (timerfd_settime(alarm, TFD_TIMER_ABSTIME, &when, nullptr) != 0) fail_with_errno("cannot set a timer");
}

bool take_alarm(int alarm) {
  std::uint64_t count = 0;
  return read(alarm, &count, sizeof count) > 0;
}

void prepare_to_serve() {
  mallopt(M_ARENA_MAX, 2);  // NOLINT(concurrency-mt-unsafe): called before any thread starts
  // Fast bins put the work of freeing off. After a large answer it would all fall due at once, under the loop's lock.
  mallopt(M_MXFAST, 0);  // NOLINT(concurrency-mt-unsafe)
  allow_many_descriptors();
}

void return_free_memory() { malloc_trim(0); }

Path own_folder() { return fs::read_symlink("/proc/self/exe").parent_path(); }

Fd anonymous_file() { return checked(memfd_create("afk", MFD_CLOEXEC), "cannot make a temporary file"); }

void spread_out(const Path& folder) {
  const auto opened = open_file(folder, O_RDONLY | O_DIRECTORY);
  unsigned flags = 0;
  if (ioctl(opened.get(), FS_IOC_GETFLAGS, &flags) != 0) return;
  flags |= FS_TOPDIR_FL;
  ioctl(opened.get(), FS_IOC_SETFLAGS, &flags);
}

void swap_places(const Path& one, const Path& other) {
  renameat2(AT_FDCWD, one.c_str(), AT_FDCWD, other.c_str(), RENAME_EXCHANGE);
}

int close_the_rest(posix_spawn_file_actions_t& actions, int kept) {
  posix_spawn_file_actions_addclosefrom_np(&actions, kept);
  return 0;
}

Fd watch_process(pid_t pid) { return Fd(static_cast<int>(syscall(SYS_pidfd_open, pid, 0))); }

void signal_process(int watched, int signal) { syscall(SYS_pidfd_send_signal, watched, signal, nullptr, 0); }

void become_keeper_of_descendants() {
  adopt_orphans(true);
  if (prctl(PR_SET_DUMPABLE, 0) != 0) fail_with_errno("prctl");
}

void adopt_orphans(bool adopts) {
  if (prctl(PR_SET_CHILD_SUBREAPER, adopts ? 1 : 0) != 0) fail_with_errno("prctl");
}

Strings stay_awake_command() {
  return {"systemd-inhibit", "--what=sleep", "--who=afkd", "--why=A session is active", "cat"};
}

std::vector<pid_t> own_children() {
  std::vector<pid_t> children;
  for_each_process([&, self = getpid()](pid_t pid, const Strings& columns) {
    if (parse_integer(columns[parent_column]) == self) children.push_back(pid);
  });
  return children;
}

std::uint64_t effort_of_group(pid_t group) {
  std::uint64_t ticks = 0;
  for_each_process([&](pid_t, const Strings& columns) {
    if (parse_integer(columns[group_column]) != group) return;
    for (const auto column : time_columns)
      ticks += static_cast<std::uint64_t>(parse_integer(columns[column]).value_or(0));
  });
  return ticks;
}

Fd watch_signals(const std::vector<int>& signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
  return checked(signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK), "cannot watch signals");
}

void take_signal(int watched) {
  signalfd_siginfo taken{};
  std::ignore = read(watched, &taken, sizeof taken);
}

}  // namespace afk
