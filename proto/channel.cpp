#include "proto/channel.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>

#include "common/error.hpp"
#include "common/file.hpp"
#include "proto/message.hpp"

namespace afk {

bool Channel::send(const Json& message) const { return write_all(out_, frame(message)); }

std::optional<Json> Channel::receive() {
  while (true) {
    if (auto message = buffered()) return message;
    if (!fill()) return std::nullopt;
  }
}

bool Channel::fill() {
  std::array<char, 32768> buffer;  // NOLINT(*-member-init): filled by read
  const auto count = read(in_, buffer.data(), buffer.size());
  if (count > 0) lines_.feed({buffer.data(), static_cast<std::size_t>(count)});
  return count > 0 || (count < 0 && errno == EINTR);
}

std::optional<Json> Channel::buffered() {
  const auto line = lines_.next();
  if (!line) return std::nullopt;
  auto message = parse_json(*line);
  if (!message) fail("received something that is not JSON: ", one_line(*line, 80));
  return message;
}

}  // namespace afk
