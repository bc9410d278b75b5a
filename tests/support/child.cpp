#include "support/child.hpp"

#include <csignal>

#include "support/scratch.hpp"

namespace afk {
namespace {

/// Through a descriptor of its own, so that the writer's position stays where it is.
std::string peek(const Fd& file) { return read_file(cat("/proc/self/fd/", file.get())); }

}  // namespace

Child::Child(const Command& command) {
  auto argv = command.argv;
  const auto program = find_program(argv.front(), value_of(command.environment, "PATH"));
  if (!program) fail(argv.front(), " is not installed");
  argv.front() = *program;
  pid_ =
      spawn({argv, command.environment, command.folder, {file_holding(command.input).get(), out_.get(), err_.get()}});
}

Child::~Child() {
  if (pid_ == 0) return;
  signal(SIGKILL);
  std::ignore = capture([&] { reap(pid_); });
}

std::string Child::printed() const { return peek(out_); }

std::string Child::announcement() const {
  await("a first line", [&] { return printed().contains('\n') || !peek(err_).empty(); });
  if (!printed().contains('\n')) fail(peek(err_));
  return cat(first_line(printed()));
}

void Child::signal(int number) const { kill(-pid_, number); }

Output Child::finish() {
  const int status = reap(std::exchange(pid_, 0));
  return {status, peek(out_), peek(err_)};
}

}  // namespace afk
