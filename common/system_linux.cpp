#include <fcntl.h>
#include <malloc.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "common/error.hpp"
#include "common/folder.hpp"
#include "common/system.hpp"

namespace afk {
namespace {

std::vector<char*> as_c_array(Strings& words) {
  std::vector<char*> pointers;
  for (auto& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

Fd checked(int fd, std::string_view what) {
  if (fd < 0) fail_with_errno(what);
  return Fd(fd);
}

/// From /proc/PID/stat, where the parent follows the command's name and its state.
std::optional<std::int64_t> parent_of(const std::string& pid) {
  const auto status = capture([&] { return read_file(cat("/proc/", pid, "/stat")); }).value_or("");
  const auto fields = split(std::string_view(status).substr(status.rfind(')') + 1), " ");
  return fields.size() > 1 ? parse_integer(fields[1]) : std::nullopt;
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

void prepare_to_serve() {
  mallopt(M_ARENA_MAX, 2);  // NOLINT(concurrency-mt-unsafe): called before any thread starts
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 8192));
  setrlimit(RLIMIT_NOFILE, &files);
}

void return_free_memory() { malloc_trim(0); }

Path own_folder() { return fs::read_symlink("/proc/self/exe").parent_path(); }

Fd anonymous_file() { return checked(memfd_create("afk", MFD_CLOEXEC), "cannot make a temporary file"); }

pid_t spawn(const Launch& launch) {
  auto argv = launch.argv;
  Strings environment;
  for (const auto& [name, value] : launch.environment) environment.push_back(cat(name, '=', value));

  // Copies above the target range, so that filling one place cannot overwrite the source of another.
  const auto places = static_cast<int>(std::max<std::size_t>(launch.descriptors.size(), 3));
  std::vector<Fd> copies;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int place = 0; place < places; ++place) {
    const auto index = static_cast<std::size_t>(place);
    int source = index < launch.descriptors.size() ? launch.descriptors[index] : -1;
    if (source < 0) {
      posix_spawn_file_actions_addopen(&actions, place, "/dev/null", O_RDWR, 0);
      continue;
    }
    if (source < places) source = copies.emplace_back(fcntl(source, F_DUPFD_CLOEXEC, places)).get();
    posix_spawn_file_actions_adddup2(&actions, source, place);
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, places);
  posix_spawn_file_actions_addchdir_np(&actions, launch.folder.c_str());

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t pid = 0;
  const int problem = posix_spawn(&pid, argv.front().c_str(), &actions, &attributes, as_c_array(argv).data(),
                                  as_c_array(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = problem;
  if (problem != 0) fail_with_errno(cat("cannot start ", argv.front()));
  return pid;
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
  const auto self = getpid();
  for (const auto& name : names_in(open_file("/proc", O_RDONLY).get())) {
    const auto pid = parse_integer(name);
    if (pid && parent_of(name) == self) children.push_back(static_cast<pid_t>(*pid));
  }
  return children;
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
