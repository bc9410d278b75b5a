#include "worker/leash.hpp"

#include <csignal>

#include "common/process.hpp"

namespace afk {

Leash::Leash(Channel& daemon, Duration remaining)
    : daemon_(daemon),
      signals_(watch_signals({SIGTERM, SIGINT, SIGHUP})),
      alarm_(make_alarm()),
      deadline_(since_boot() + remaining) {
  read_orders();
  wait({}, since_boot());
}

std::vector<bool> Leash::wait(std::vector<int> descriptors, Duration until) {
  const auto ours = descriptors.size();
  set_alarm(alarm_.get(), reason_.empty() ? std::min(until, deadline_) : until);
  descriptors.insert(descriptors.end(), {daemon_is_there_ ? daemon_.descriptor() : -1, signals_.get(), alarm_.get()});
  auto ready = wait_readable(descriptors, longest_duration);
  if (since_boot() >= deadline_) call_off("the session's time ran out");
  if (ready[ours]) {
    daemon_is_there_ = daemon_.fill();
    read_orders();
  }
  if (ready[ours + 1]) {
    take_signal(signals_.get());
    call_off("it was told to stop");
  }
  ready.resize(ours);
  return ready;
}

void Leash::read_orders() {
  while (const auto message = daemon_.buffered()) {
    if (text_at(*message, "method") == "interrupt") call_off("it was told to stop");
    if (text_at(*message, "method") == "remaining")
      deadline_ = since_boot() + Duration(member(*message, "params").value("milliseconds", Duration::rep{}));
  }
}

void Leash::call_off(std::string_view reason) {
  if (reason_.empty()) reason_ = reason;
}

}  // namespace afk
