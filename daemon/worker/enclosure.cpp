#include "worker/enclosure.hpp"

#include <csignal>

#include "common/codec.hpp"
#include "common/process.hpp"
#include "proto/transport.hpp"

namespace afk {

Enclosure::Enclosure(Strings sandbox, int slot_lock) {
  auto [ours, theirs] = make_stream_pair();
  stream_ = std::move(ours);
  keeper_ = Channel(stream_.get(), stream_.get());
  sandbox.insert(sandbox.end(), {own_folder() / "afk-worker", "--keeper"});
  process_ = spawn({.argv = std::move(sandbox),
                    .descriptors = {theirs.get(), -1, complaints_.get(), slot_lock},
                    .needs_a_session = false});
}

Enclosure::~Enclosure() {
  stream_.close();
  std::ignore = capture([&] {
    // A keeper with no sandbox around it can be stopped or killed by what it keeps; its charges then fall to us.
    kill(process_, SIGCONT);
    reap(process_);
    end_descendants({});
  });
}

void Enclosure::await_start() {
  has_started_ = has_started_ || keeper_.receive().has_value();
  if (!has_started_) fail("the sandbox did not start: ", one_line(read_back(complaints_), 400));
}

void Enclosure::send(const KeeperRequest& request, std::vector<int> descriptors) {
  const auto file = file_holding(to_text(request));
  descriptors.insert(descriptors.begin(), file.get());
  send_descriptors(stream_.get(), descriptors);
}

int Enclosure::receive_status() {
  const auto answer = keeper_.receive();
  if (!answer) fail("the sandbox was killed");
  if (answer->contains("error")) fail(text_at(*answer, "error"));
  return static_cast<int>(number_at(*answer, "status"));
}

int Enclosure::ask(const KeeperRequest& request) {
  send(request);
  return receive_status();
}

}  // namespace afk
