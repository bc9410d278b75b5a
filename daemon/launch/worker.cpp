#include "launch/worker.hpp"

#include <utility>

#include "launch/worker_process.hpp"
#include "proto/framing.hpp"
#include "proto/message.hpp"

namespace afk {

std::shared_ptr<Worker> Worker::start(Loop& loop, int slot_lock) {
  auto [pid, ours] = start_worker(slot_lock);
  auto worker = std::make_shared<Worker>(loop, std::move(ours));
  const auto sign_of_exit = [weak = std::weak_ptr(worker)](auto) {
    if (const auto self = weak.lock()) self->on_sign_of_exit();
  };
  const auto reply = [weak = std::weak_ptr(worker)](const std::string& line) {
    if (const auto self = weak.lock()) self->answer(read_worker_reply(parse_json(line).value_or(Json())));
  };
  loop.when_ended(pid, sign_of_exit);
  worker->stream_.read({.on_line = reply, .on_end = sign_of_exit});
  return worker;
}

Worker::~Worker() {
  std::ignore = capture([&] { stream_.send(frame(make_notification("dismiss", Json::object()))); });
}

void Worker::ask(const Json& request, Answered answered) {
  answered_ = std::move(answered);
  stream_.send(frame(request));
}

void Worker::interrupt() { stream_.send(frame(make_notification("interrupt", Json::object()))); }

void Worker::answer(std::optional<JobResult> result) {
  if (answered_) std::exchange(answered_, nullptr)(std::move(result));
}

void Worker::on_sign_of_exit() {
  if (--signs_awaited_ == 0) answer(std::nullopt);
}

}  // namespace afk
