#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "common/error.hpp"
#include "common/file.hpp"
#include "proto/message.hpp"
#include "remote/courier.hpp"
#include "remote/host.hpp"
#include "worker/keeper.hpp"
#include "worker/serve.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only running out of memory escapes
  using afk::cat;
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  umask(022);
  const afk::Strings words(argv + 1, argv + argc);
  if (words == afk::Strings{"--keeper"}) afk::keep();
  if (words == afk::Strings{"--version"})
    return afk::write_all(STDOUT_FILENO, cat("afk-worker ", afk::version(), '\n')) ? 0 : 1;

  const auto served = afk::capture([&] {
    if (words == afk::Strings{"--host"}) return afk::host_one_job();
    if (!words.empty() || isatty(STDIN_FILENO) != 0) afk::refuse("this program is started by afkd. See afkctl --help.");
    afk::serve_jobs(afk::perform_elsewhere);
  });
  // Without the leak check of sanitized builds, which cannot trace a process that allows no tracing.
  if (served) _exit(0);
  std::ignore = afk::write_all(STDERR_FILENO, cat("afk-worker: ", served.error().what(), '\n'));
  return static_cast<int>(served.error().code());
}
