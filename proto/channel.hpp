#pragma once

#include <optional>

#include "common/json.hpp"
#include "proto/framing.hpp"

namespace afk {

/// Blocking JSON lines over descriptors that the caller owns, between programs of this project.
class Channel {
 public:
  Channel(int in, int out) : in_(in), out_(out) {}

  /// False when the other end has gone.
  bool send(const Json& message) const;  // NOLINT(modernize-use-nodiscard): many senders have no use for the answer
  /// Waits for a message. Nothing when the other end has gone.
  std::optional<Json> receive();

  /// Reads once, for callers that poll. False when the other end has gone.
  bool fill();
  /// A message that has already been read.
  std::optional<Json> buffered();
  [[nodiscard]] int descriptor() const { return in_; }

 private:
  int in_;
  int out_;
  LineBuffer lines_{std::string::npos};
};

}  // namespace afk
