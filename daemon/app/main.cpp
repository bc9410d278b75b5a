#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "app/daemon.hpp"
#include "app/instance.hpp"
#include "app/log.hpp"
#include "app/supervisor.hpp"
#include "common/process.hpp"
#include "proto/message.hpp"

namespace afk {
namespace {

constexpr std::string_view help = R"(Usage: afkd

Runs the daemon in the foreground. afkctl starts it by itself when none is running.

  AFKD_HOME     the state directory (default: $XDG_STATE_HOME/afkd, else ~/.local/state/afkd)
  AFKD_SOCKET   the socket (default: afkd.sock in the state directory)

SIGTERM and SIGINT save the work in progress and end it; active sessions resume when it next starts.
)";

/// Without a journal, ext4 makes each new file step over those that were lately deleted near it.
void keep_sessions_apart(const Places& places) {
  for (const auto& folder : {places.session(""), places.vaults()}) {
    std::ignore = capture([&] {
      if (fs::create_directory(folder)) spread_out(folder);
    });
  }
}

void serve(bool started_by_client) {
  // First, while the descriptor that it may have been handed cannot be mistaken for one of its own.
  Supervisor supervisor;
  // Before any thread exists, so that all of them leave these signals alone.
  auto told_to_end = watch_signals({SIGTERM, SIGINT});
  auto told_to_listen = watch_signals({SIGHUP});
  prepare_to_serve();
  auto places = Places::from(own_environment());
  places.create();
  places.state = fs::canonical(places.state);
  const auto lock = become_the_daemon(places, started_by_client);
  if (!lock) return;
  keep_sessions_apart(places);

  Daemon daemon(places);
  daemon.on_shutdown = [&] { supervisor.tell("STOPPING=1"); };
  daemon.listen(supervisor.take_listener());
  log_to_file(places.log());
  daemon.sessions.resume_all();
  daemon.watches.resume_all();
  // The client waits for this stream to close.
  if (started_by_client) dup2(open_file("/dev/null", O_WRONLY).get(), STDERR_FILENO);
  log_info(cat("afkd ", version(), " listens on ", places.socket.string()));
  supervisor.tell("READY=1");
  Heartbeat heartbeat(daemon.loop, supervisor);

  const Watch ending(daemon.loop, std::move(told_to_end), [&](int signals) {
    take_signal(signals);
    daemon.shut_down();
  });
  const Watch listening(daemon.loop, std::move(told_to_listen), [&](int signals) {
    take_signal(signals);
    if (const auto done = capture([&] { daemon.listen(); }); !done) log_error(done.error().what());
  });
  if (const auto ran = capture([&] { daemon.loop.run(); }); !ran) {
    // What is in memory can no longer be trusted. The next daemon starts from the record.
    log_error(cat("ending on an internal error: ", ran.error().what()));
    _exit(1);
  }
}

int obey(const Strings& words) {
  const auto show = [](std::string_view text) { return write_all(STDOUT_FILENO, text) ? 0 : 1; };
  if (words == Strings{"--version"}) return show(cat("afkd ", version(), '\n'));
  if (words == Strings{"--help"} || words == Strings{"-h"}) return show(help);
  const bool started_by_client = words == Strings{"--started-by-client"};
  if (!words.empty() && !started_by_client)
    refuse("unknown argument ", one_line(words.front()), ". Commands go to afkctl.");
  serve(started_by_client);
  return 0;
}

}  // namespace
}  // namespace afk

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only running out of memory escapes
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  const auto code = afk::capture([&] { return afk::obey({argv + 1, argv + argc}); });
  if (code) return *code;
  std::ignore = afk::write_all(STDERR_FILENO, afk::cat("afkd: ", code.error().what(), '\n'));
  return static_cast<int>(code.error().code());
}
