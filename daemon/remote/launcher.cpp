#include "remote/launcher.hpp"

#include <csignal>
#include <tuple>

#include "common/process.hpp"
#include "common/redact.hpp"
#include "proto/transport.hpp"

namespace afk {
namespace {

// For srun to cancel its job, or kubectl to delete its pod.
constexpr Duration time_to_withdraw = 5s;
constexpr int command_not_found = 127;

/// What the shell behind the launcher reads from its standard input. ssh has its arguments parsed again and srun does
/// not, so no quoting suits both: the arguments are plain words, and all else goes this way.
std::string opening_line(const Machine& machine) {
  std::string first;
  for (const auto& folder : split(machine.path, ":"))
    first +=
        folder.starts_with("~/") ? cat("\"$HOME\"", shell_quote(folder.substr(1)), ':') : shell_quote(folder) + ':';
  return cat("export PATH=", first, R"("$PATH:$HOME/.local/bin":)", shell_quote(own_folder().native()),
             "; exec \"$@\"\n");
}

}  // namespace

Launcher::Launcher(const Posting& posting) {
  const auto bash = find_program("bash", value_of(posting.environment, "PATH"));
  if (!bash) fail("bash is not on PATH");
  const Path folder = value_of(posting.environment, "PWD");
  // Not one stream for both: a program that makes its output non-blocking would do so to the input of another.
  Fd its_input;
  Fd its_output;
  std::tie(input_, its_input) = make_stream_pair();
  std::tie(output_, its_output) = make_stream_pair();
  pid_ = spawn({.argv = {*bash, "--norc", "-c", posting.machine.command + " \"$@\"", "launcher", "sh", "-s",
                         "afk-worker", "--host"},
                .environment = posting.environment,
                .folder = fs::is_directory(folder) ? folder : "/",
                .descriptors = {its_input.get(), its_output.get(), complaints_.get()}});
  // A launcher that has already failed is found out by reading.
  std::ignore = write_all(input_.get(), opening_line(posting.machine));
}

void Launcher::end(Duration grace) {
  if (pid_ == 0) return;
  input_.close();
  output_.close();
  const auto process = watch_process(pid_);
  for (const int signal : {SIGTERM, SIGKILL}) {
    if (!process || wait_readable({process.get()}, std::exchange(grace, time_to_withdraw))[0]) break;
    kill(-pid_, signal);
    kill(-pid_, SIGCONT);
  }
  status_ = reap(std::exchange(pid_, 0));
}

std::string Launcher::explain(std::string_view seen) {
  end(1s);
  const auto words = one_line(without_url_credentials(keep_end(trim(read_back(complaints_)), 300)), 300);
  if (status_ == command_not_found && words.contains("afk-worker"))
    return "afk-worker is not installed there. Copy it and afkctl to ~/.local/bin, or name their folder in the "
           "launcher's \"path\"";
  return cat(seen, ", exit ", status_, words.empty() ? "" : ": ", words);
}

}  // namespace afk
