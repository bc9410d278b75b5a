#include "remote/relay.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "common/process.hpp"
#include "proto/transport.hpp"

namespace afk {
namespace {

constexpr std::size_t most_relayed_calls = 16;

/// A peer that does not read its end cannot hold the wire up for long.
Fd with_patience(Fd call) {
  const timeval limit{.tv_sec = 2};
  fcntl(call.get(), F_SETFL, 0);
  setsockopt(call.get(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
  return call;
}

}  // namespace

std::vector<int> Relay::descriptors() const {
  std::vector<int> all{listener_.get()};
  for (const auto& [id, call] : calls_) all.push_back(call.get());
  return all;
}

void Relay::pump() {
  if (auto call = listener_ ? accept_from(listener_.get()) : Fd(); call && calls_.size() < most_relayed_calls) {
    calls_[++last_call_] = with_patience(std::move(call));
    wire_.send("call", {{"id", last_call_}, {"data", ""}});
  }
  std::vector<std::int64_t> ended;
  for (const auto& [id, call] : calls_) {
    std::array<char, 32768> buffer;  // NOLINT(*-member-init): filled by recv
    const auto count = recv(call.get(), buffer.data(), buffer.size(), MSG_DONTWAIT);
    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) ended.push_back(id);
    if (count > 0)
      wire_.send("call", {{"id", id}, {"data", to_base64({buffer.data(), static_cast<std::size_t>(count)})}});
  }
  for (const auto id : ended) hang_up(id);
}

void Relay::take(const Json& params) {
  const auto id = member(params, "id").get<std::int64_t>();
  if (!params.contains("data")) {
    calls_.erase(id);
    return;
  }
  if (!listener_ && id > last_call_ && calls_.size() < most_relayed_calls) {
    last_call_ = id;
    if (auto call = capture([&] { return connect_to(socket_); }); call && *call)
      calls_[id] = with_patience(std::move(*call));
  }
  const auto call = calls_.find(id);
  if (call == calls_.end() || !write_all(call->second.get(), from_base64(text_at(params, "data")))) hang_up(id);
}

void Relay::hang_up(std::int64_t id) {
  calls_.erase(id);
  wire_.send("call", {{"id", id}});
}

}  // namespace afk
