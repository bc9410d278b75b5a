#include "common/system_posix.hpp"

#include <fcntl.h>
#include <sys/resource.h>

#include <cerrno>
#include <csignal>

#include "common/error.hpp"

namespace afk {
namespace {

std::vector<char*> as_c_array(Strings& words) {
  std::vector<char*> pointers;
  for (auto& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Fd checked(int fd, std::string_view what) {
  if (fd < 0) fail_with_errno(what);
  return Fd(fd);
}

void allow_many_descriptors() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 8192));
  setrlimit(RLIMIT_NOFILE, &files);
}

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
  const int flags = close_the_rest(actions, places) |
                    (launch.needs_a_session ? POSIX_SPAWN_SETSID : POSIX_SPAWN_SETPGROUP) | POSIX_SPAWN_SETSIGMASK |
                    POSIX_SPAWN_SETSIGDEF;
  posix_spawn_file_actions_addchdir_np(&actions, launch.folder.c_str());

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, static_cast<short>(flags));

  pid_t pid = 0;
  const int problem = posix_spawn(&pid, argv.front().c_str(), &actions, &attributes, as_c_array(argv).data(),
                                  as_c_array(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = problem;
  if (problem != 0) fail_with_errno(cat("cannot start ", argv.front()));
  return pid;
}

}  // namespace afk
