#include "app/recorder.hpp"

#include "app/log.hpp"

namespace afk {

Recorder::Recorder(Loop& loop, Store& store) : loop_(loop), store_(store), retry_(loop, [this] { flush(); }) {}

void Recorder::commit(Writes writes, Callback committed, Callback follow_up) {
  if (follow_up) waiting_.follow_ups.push_back(std::move(follow_up));
  std::ranges::move(writes, std::back_inserter(waiting_.writes));
  waiting_.callbacks.push_back(std::move(committed));
  // Posted, so that all that the present event leads to is one transaction.
  if (!std::exchange(busy_, true)) loop_.post([this] { flush(); });
}

void Recorder::flush() {
  std::ranges::move(waiting_.writes, std::back_inserter(writing_.writes));
  std::ranges::move(waiting_.callbacks, std::back_inserter(writing_.callbacks));
  std::ranges::move(waiting_.follow_ups, std::back_inserter(writing_.follow_ups));
  waiting_ = {};
  loop_.offload(
      Lane::store,
      [this] {
        store_.apply(writing_.writes);
        // Here, because a step may have changed every task.
        writing_.writes.clear();
        for (auto& follow_up : writing_.follow_ups) follow_up();
      },
      [this](const Result<void>& result) { on_flushed(result); });
}

void Recorder::on_flushed(const Result<void>& result) {
  if (!result) {
    if (problem_.empty()) log_error(cat("nothing new starts until the record can be written: ", result.error().what()));
    problem_ = result.error().what();
    retry_.ring_in(1s);
    return;
  }
  if (!std::exchange(problem_, {}).empty()) log_info("the record can be written again");
  for (auto& callback : std::exchange(writing_, {}).callbacks) callback();
  busy_ = !waiting_.callbacks.empty();
  if (busy_) flush();
}

}  // namespace afk
