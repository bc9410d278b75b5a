#include "app/wakefulness.hpp"

#include "app/log.hpp"
#include "common/process.hpp"
#include "proto/transport.hpp"

namespace afk {

void Wakefulness::set(bool is_wanted) {
  if (std::exchange(is_wanted_, is_wanted) == is_wanted) return;
  lifeline_.close();
  if (!is_wanted) return;
  const Variables environment{{"PATH", value_of(own_environment(), "PATH")}};
  auto argv = stay_awake_command();
  const auto program = find_program(argv.front(), environment.at("PATH"));
  if (!program) return log_info(cat("the machine may sleep: ", argv.front(), " is not installed"));
  argv.front() = *program;
  const auto started = capture([&] {
    auto [ours, theirs] = make_stream_pair();
    const auto pid = spawn({.argv = argv, .environment = environment, .descriptors = {theirs.get()}});
    lifeline_ = std::move(ours);
    loop_.when_ended(pid, [](int status) {
      if (status != 0) log_info("the machine may sleep: the system would not hold it off");
    });
  });
  if (!started) log_error(started.error().what());
}

}  // namespace afk
