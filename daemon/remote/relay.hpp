#pragma once

#include <map>

#include "remote/wire.hpp"

namespace afk {

/// Carries an agent's afkctl calls over a wire: from a socket on the host to the attempt's own socket at home.
class Relay {
 public:
  /// On the host.
  Relay(Wire& wire, Fd listener) : wire_(wire), listener_(std::move(listener)) {}
  /// At home.
  Relay(Wire& wire, Path socket) : wire_(wire), socket_(std::move(socket)) {}

  [[nodiscard]] std::vector<int> descriptors() const;
  /// Sends on whatever has come in at this end.
  void pump();
  /// A `call` notification. One with no data hangs up.
  void take(const Json& params);

 private:
  void hang_up(std::int64_t id);

  Wire& wire_;
  Fd listener_;
  Path socket_;
  std::map<std::int64_t, Fd> calls_;
  std::int64_t last_call_ = 0;
};

}  // namespace afk
