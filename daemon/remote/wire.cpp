#include "remote/wire.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <boost/beast/core/detail/base64.hpp>
#include <cerrno>
#include <future>

#include "common/process.hpp"
#include "proto/message.hpp"
#include "proto/transport.hpp"

namespace afk {
namespace {

namespace base64 = boost::beast::detail::base64;

constexpr std::size_t longest_dispatch = std::size_t{64} << 20U;
constexpr std::size_t piece_bytes = std::size_t{48} << 10U;
constexpr std::size_t most_dispatches_waiting = 4096;
constexpr Duration wire_tick = 100ms;
constexpr int beats_in_a_silence = 6;

}  // namespace

Wire::Wire(int in, int out) : in_(in), out_(out), lines_(longest_dispatch) {
  for (const int end : {in, out}) fcntl(end, F_SETFL, O_NONBLOCK);
}

void Wire::expect_beats(Duration silence) {
  silence_ = silence;
  heard_ = beaten_ = since_boot();
}

void Wire::send(std::string_view method, Json params) {
  outbox_ += frame(make_notification(method, std::move(params)));
}

std::int64_t Wire::send_file(const std::string& name, const Path& path, std::int64_t offset) {
  const auto file = open_beneath(path.parent_path(), path.filename());
  if (!file || lseek(file.get(), offset, SEEK_SET) < 0) return offset;
  for (auto bytes = read_all(file.get(), piece_bytes); !bytes.empty(); bytes = read_all(file.get(), piece_bytes)) {
    send("file", {{"name", name}, {"offset", offset}, {"data", to_base64(bytes)}});
    offset += std::ssize(bytes);
    drain_to(piece_bytes);
  }
  return offset;
}

std::optional<Dispatch> Wire::poll(const std::vector<int>& others) {
  if (inbox_.empty() && !cut_.empty()) throw WireCut(cut_);
  if (inbox_.empty()) exchange(others, wire_tick);
  if (inbox_.empty()) return std::nullopt;
  auto next = std::move(inbox_.front());
  inbox_.pop_front();
  return next;
}

void Wire::meanwhile(const std::function<void()>& work) {
  auto ends = make_stream_pair();
  auto done = std::async(std::launch::async, [&] {
    const auto closed_at_the_end = std::move(ends.second);
    work();
  });
  while (cut_.empty() && !wait_readable({ends.first.get()}, 0ms)[0]) exchange({ends.first.get()}, wire_tick);
  done.get();
}

void Wire::drain_to(std::size_t bytes) {
  while (outbox_.size() > bytes) {
    if (!cut_.empty()) throw WireCut(cut_);
    exchange({}, wire_tick);
  }
}

void Wire::exchange(const std::vector<int>& others, Duration limit) {
  on_wait();
  if (silence_ && since_boot() >= beaten_ + *silence_ / beats_in_a_silence) {
    beaten_ = since_boot();
    send("beat");
  }
  std::vector<pollfd> watched{{.fd = inbox_.size() < most_dispatches_waiting ? in_ : -1, .events = POLLIN},
                              {.fd = outbox_.empty() ? -1 : out_, .events = POLLOUT}};
  for (const int other : others) watched.push_back({.fd = other, .events = POLLIN});
  ::poll(watched.data(), watched.size(), static_cast<int>(limit.count()));
  if (watched[0].revents != 0) take_in();
  if (watched[1].revents != 0) {
    const auto count = write(out_, outbox_.data(), outbox_.size());
    // Its last words may be on their way still, so the end is left for the reading side to find.
    if (count < 0 && errno != EAGAIN && errno != EINTR) outbox_.clear();
    if (count > 0) outbox_.erase(0, static_cast<std::size_t>(count));
  }
  if (silence_ && cut_.empty() && since_boot() >= heard_ + *silence_)
    cut_ = cat("nothing was heard for ", format_duration(*silence_));
}

void Wire::take_in() {
  std::array<char, 65536> buffer;  // NOLINT(*-member-init): filled by read
  const auto count = read(in_, buffer.data(), buffer.size());
  if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) cut_ = "the connection ended";
  if (count <= 0) return;
  heard_ = since_boot();
  lines_.feed({buffer.data(), static_cast<std::size_t>(count)});
  while (const auto line = lines_.next()) {
    auto message = parse_json(*line).value_or(Json());
    auto method = text_at(message, "method");
    if (!method.empty() && method != "beat") inbox_.push_back({std::move(method), std::move(message["params"])});
  }
  if (lines_.overflowed()) cut_ = "a message was longer than 64 MB";
}

std::string to_base64(std::string_view bytes) {
  std::string text(base64::encoded_size(bytes.size()), '\0');
  base64::encode(text.data(), bytes.data(), bytes.size());
  return text;
}

std::string from_base64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  bytes.resize(base64::decode(bytes.data(), text.data(), text.size()).first);
  return bytes;
}

void store_piece(const Json& params, const Path& path, std::int64_t most) {
  const auto bytes = from_base64(text_at(params, "data"));
  const auto offset = number_at(params, "offset");
  fs::create_directories(path.parent_path());
  const auto file = open_file(path, O_WRONLY | O_CREAT | O_NOFOLLOW);
  if (offset < 0 || offset > static_cast<double>(fs::file_size(path)))
    fail("a part of ", path.filename().string(), " is missing");
  const auto start = static_cast<off_t>(offset);
  if (start + std::ssize(bytes) > most) fail(path.filename().string(), " is larger than ", most >> 20, " MB");
  if (lseek(file.get(), start, SEEK_SET) < 0 || !write_all(file.get(), bytes)) fail_with_errno(path.string());
}

}  // namespace afk
