#include "client/connect.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include "common/error.hpp"
#include "common/process.hpp"
#include "proto/transport.hpp"

namespace afk {
namespace {

// Covers a daemon that is still giving its workers their grace before it ends.
constexpr Duration longest_start = 60s;

/// Returns what the daemon said if it gave up. It closes the stream when it listens, or by ending.
std::string start_daemon(const Places& places, const Variables& caller) {
  // Sessions bring their own environment, so the daemon is spared this caller's secrets.
  Variables environment{{"AFKD_HOME", places.state}, {"AFKD_SOCKET", places.socket}};
  for (const auto* name : {"PATH", "HOME", "TZ", "AFKD_LOG", "ASAN_OPTIONS", "UBSAN_OPTIONS"}) {
    if (caller.contains(name)) environment[name] = caller.at(name);
  }
  auto [ours, theirs] = make_stream_pair();
  spawn({.argv = {own_folder() / "afkd", "--started-by-client"},
         .environment = environment,
         .descriptors = {-1, -1, theirs.get()}});
  theirs.close();
  if (!wait_readable({ours.get()}, longest_start)[0]) return "it did not answer";
  return read_all(ours.get());
}

Fd connect_or_start(const Places& places) {
  if (auto connection = connect_to(places.socket)) return connection;
  const auto caller = own_environment();
  if (value_of(caller, "AFKD_AUTOSTART") == "0") {
    fail("no daemon listens on ", places.socket.string(), ", and AFKD_AUTOSTART=0. Start one with: afkd");
  }
  places.create();
  const auto turn = open_file(places.state / "start.lock", O_RDWR | O_CREAT);
  flock(turn.get(), LOCK_EX);
  if (auto connection = connect_to(places.socket)) return connection;
  const auto complaint = start_daemon(places, caller);
  if (auto connection = connect_to(places.socket)) return connection;
  fail("the daemon did not start: ", complaint.empty() ? cat("see ", places.log().string()) : cat(trim(complaint)));
}

}  // namespace

Places own_places() {
  Variables chosen;
  for (const auto* name : {"AFKD_HOME", "AFKD_SOCKET", "XDG_STATE_HOME", "HOME"}) {
    if (const auto* value = std::getenv(name)) chosen[name] = value;  // NOLINT(concurrency-mt-unsafe): one thread
  }
  return Places::from(chosen);
}

Fd reach_daemon(const Places& places) {
  auto connection = capture([&] { return connect_or_start(places); });
  if (!connection) throw Error(Exit::unreachable, connection.error().what());
  return std::move(*connection);
}

void wait_until_gone(const Places& places) {
  const auto pid = parse_integer(trim(read_file_if_any(places.pid_file()).value_or("")));
  if (!pid) return;
  const auto daemon = watch_process(static_cast<pid_t>(*pid));
  const Fd lock(open(places.pid_file().c_str(), O_RDONLY | O_CLOEXEC));
  // While the lock is held, the id is the daemon's and not a later process's.
  if (daemon && lock && flock(lock.get(), LOCK_SH | LOCK_NB) != 0) wait_readable({daemon.get()}, longest_duration);
}

}  // namespace afk
