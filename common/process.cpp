#include "common/process.hpp"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <csignal>

#include "common/error.hpp"

namespace afk {

Output run(const Command& command) {
  const auto& name = command.argv.front();
  const auto program = find_program(name, value_of(command.environment, "PATH"));
  if (!program) refuse(name, " is not installed, or not on PATH.");

  // Files, not pipes: a grandchild that keeps them open holds nobody up.
  const auto input = command.input.empty() ? Fd() : file_holding(command.input);
  const auto out = anonymous_file();
  const auto err = anonymous_file();
  Launch launch{command.argv, command.environment, command.folder};
  launch.argv.front() = program->string();
  launch.descriptors = {command.input_fd >= 0 ? command.input_fd : input.get(),
                        command.output_fd >= 0 ? command.output_fd : out.get(), err.get()};
  const auto pid = spawn(launch);
  const auto watched = watch_process(pid);
  const auto printed = [&] { return lseek(launch.descriptors[1], 0, SEEK_CUR) + lseek(err.get(), 0, SEEK_CUR); };
  const auto between_looks = std::min(command.limit, command.idle_limit / 4);
  Duration waited{};
  Duration silence{};
  for (off_t seen = 0; watched && !wait_readable({watched.get()}, between_looks)[0];) {
    waited += between_looks;
    const auto now = printed();
    silence = std::exchange(seen, now) == now ? silence + between_looks : Duration{};
    if (waited < command.limit && silence < command.idle_limit) continue;
    kill(-pid, SIGKILL);
    reap(pid);
    if (waited < command.limit) fail(name, " printed nothing for ", format_duration(command.idle_limit));
    fail(name, " did not finish within ", format_duration(command.limit));
  }
  const int status = reap(pid);
  return {status, read_back(out), read_back(err)};
}

Fd file_holding(std::string_view bytes) {
  auto file = anonymous_file();
  if (!write_all(file.get(), bytes)) fail_with_errno("cannot write a temporary file");
  lseek(file.get(), 0, SEEK_SET);
  return file;
}

std::string read_back(const Fd& file) {
  lseek(file.get(), 0, SEEK_SET);
  return read_all(file.get());
}

int reap(pid_t pid) {
  int raw = 0;
  while (waitpid(pid, &raw, 0) < 0) {
    if (errno != EINTR) fail_with_errno("cannot wait for a child");
  }
  return status_from_wait(raw);
}

int status_from_wait(int raw) { return WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw); }

std::vector<bool> wait_readable(const std::vector<int>& descriptors, Duration limit) {
  std::vector<pollfd> watched;
  watched.reserve(descriptors.size());
  for (const int fd : descriptors) watched.push_back({.fd = fd, .events = POLLIN});
  const auto milliseconds = static_cast<int>(std::clamp<Duration::rep>(limit.count(), 0, INT_MAX));
  while (poll(watched.data(), watched.size(), milliseconds) < 0) {
    if (errno != EINTR) fail_with_errno("poll");
  }
  std::vector<bool> readable;
  readable.reserve(watched.size());
  for (const auto& entry : watched) readable.push_back(entry.revents != 0);
  return readable;
}

Variables own_environment() {
  Variables variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const auto equals = text.find('='); equals != std::string_view::npos) {
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return variables;
}

}  // namespace afk
