#include "worker/leash.hpp"

#include <csignal>

#include "common/error.hpp"
#include "common/places.hpp"
#include "common/process.hpp"

namespace afk {

Fd watch_stop_signals() { return watch_signals({SIGTERM, SIGINT, SIGHUP}); }

Leash::Leash(Channel& daemon, const Job& job)
    : daemon_(daemon),
      signals_(watch_stop_signals()),
      alarm_(make_alarm()),
      deadline_(since_boot() + job.remaining),
      revival_(job.revival),
      deadline_file_(Path(job.folder) / attempt_file::deadline),
      ends_with_the_daemon_(job.ends_with_the_daemon) {
  read_orders();
  wait({}, since_boot());
}

std::vector<bool> Leash::wait(std::vector<int> descriptors, Duration until) {
  const auto ours = descriptors.size();
  set_alarm(alarm_.get(), reason_.empty() ? std::min(until, deadline_) : until);
  descriptors.insert(descriptors.end(), {daemon_is_there_ ? daemon_.descriptor() : -1, signals_.get(), alarm_.get()});
  auto ready = wait_readable(descriptors, longest_duration);
  if (since_boot() >= deadline_) read_extension();
  if (since_boot() >= deadline_) call_off("the session's time ran out");
  if (ready[ours]) {
    daemon_is_there_ = daemon_.fill();
    read_orders();
    if (!daemon_is_there_ && ends_with_the_daemon_) call_off("the daemon has ended");
    // A daemon that called the job off may have been shut down on purpose.
    if (!daemon_is_there_ && reason_.empty()) revive_daemon(revival_);
  }
  if (ready[ours + 1]) {
    take_signal(signals_.get());
    call_off("it was told to stop");
  }
  ready.resize(ours);
  return ready;
}

Duration Leash::remaining() {
  read_extension();
  return deadline_ - since_boot();
}

void Leash::read_orders() {
  while (const auto message = daemon_.buffered()) {
    if (text_at(*message, "method") == "interrupt") call_off("it was told to stop");
  }
}

void Leash::read_extension() {
  const auto words = split(read_file_if_any(deadline_file_).value_or(""), " ");
  if (words.size() == 2 && words[0] == boot_id()) deadline_ = Duration(parse_integer(words[1]).value_or(0));
}

void revive_daemon(const Variables& environment) {
  if (environment.empty() || !fs::exists(Places::from(environment).database())) return;
  // Otherwise the daemon would become this worker's charge, and end with the attempt.
  adopt_orphans(false);
  std::ignore =
      capture([&] { run({.argv = {own_folder() / "afkctl", "status"}, .environment = environment, .limit = 5s}); });
  adopt_orphans(true);
}

void Leash::call_off(std::string_view reason) {
  if (reason_.empty()) reason_ = reason;
}

}  // namespace afk
