#pragma once

#include <cstdint>
#include <string>

#include "common/json.hpp"
#include "common/time.hpp"

namespace afk {

/// A message to the bot, or a tap on one of its buttons.
struct Update {
  std::string chat;
  /// Empty when the sender hides behind a chat.
  std::string user;
  /// For a tap, the message that holds the button.
  std::int64_t message_id = 0;
  Time date;
  std::string text;
  std::int64_t reply_to = 0;
  /// Set for a tap.
  std::string tap_id;
  std::string tap_data;
  /// Set when it says that a group has become a supergroup.
  std::string moved_to;
};

Update read_update(const Json& update);

}  // namespace afk
