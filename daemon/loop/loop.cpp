#include "loop/loop.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <future>

#include "common/process.hpp"

namespace afk {

namespace asio = boost::asio;

namespace {

// They mostly wait for git, so there are more of them than a small machine has cores.
constexpr std::size_t work_threads = 8;

}  // namespace

struct Loop::Parts {
  asio::io_context context{1};
  asio::thread_pool store{1};
  asio::thread_pool work{work_threads};
  std::vector<std::future<void>> apart;
};

Loop::Loop() : parts_(std::make_unique<Parts>()) {}
Loop::~Loop() = default;

void Loop::run() {
  const auto keep_running = asio::make_work_guard(parts_->context);
  is_running_ = true;
  parts_->context.run();
  is_running_ = false;
  for (const auto& running : parts_->apart) running.wait();
  parts_->work.join();
  parts_->store.join();
}

void Loop::stop() { parts_->context.stop(); }
void Loop::post(Callback callback) { asio::post(parts_->context, std::move(callback)); }
asio::io_context& Loop::context() { return parts_->context; }

void Loop::when_ended(int pid, std::function<void(int)> then) {
  auto process = std::make_shared<asio::posix::stream_descriptor>(parts_->context, watch_process(pid).release());
  process->async_wait(asio::posix::descriptor_base::wait_read,
                      [process, pid, then = std::move(then)](boost::system::error_code problem) {
                        if (!problem) then(reap(pid));
                      });
}

void Loop::run_on(Lane lane, Callback work) {
  if (lane != Lane::apart) {
    asio::post(lane == Lane::store ? parts_->store : parts_->work, std::move(work));
    return;
  }
  std::erase_if(parts_->apart, [](const auto& running) { return running.wait_for(0s) == std::future_status::ready; });
  // What it holds is freed there and then, and not with the future.
  parts_->apart.push_back(
      std::async(std::launch::async, [work = std::move(work)]() mutable { std::exchange(work, nullptr)(); }));
}

struct Watch::Parts {
  asio::posix::stream_descriptor descriptor;
  std::function<void(int)> on_readable;

  static void wait(const std::shared_ptr<Parts>& self) {
    self->descriptor.async_wait(asio::posix::descriptor_base::wait_read, [self](boost::system::error_code problem) {
      if (problem || !self->descriptor.is_open()) return;
      self->on_readable(self->descriptor.native_handle());
      if (self->descriptor.is_open()) wait(self);
    });
  }
};

Watch::Watch(Loop& loop, Fd descriptor, std::function<void(int)> on_readable)
    : parts_(std::make_shared<Parts>(Parts{{loop.context(), descriptor.release()}, std::move(on_readable)})) {
  Parts::wait(parts_);
}

Watch::~Watch() {
  boost::system::error_code ignored;
  std::ignore = parts_->descriptor.close(ignored);
}

int Watch::descriptor() const { return parts_->descriptor.native_handle(); }

Alarm::Alarm(Loop& loop, std::function<void()> ring)
    : watch_(loop, make_alarm(), [ring = std::move(ring)](int alarm) {
        if (take_alarm(alarm)) ring();
      }) {}

void Alarm::ring_in(Duration delay) { set_alarm(watch_.descriptor(), since_boot() + delay); }

}  // namespace afk
