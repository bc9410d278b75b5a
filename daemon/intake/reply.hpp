#pragma once

// What the owner types. A wrong guess could open a one-way door, so whatever is not clear means nothing.

#include "model/decision.hpp"

namespace afk {

/// An option's letter or one of the verbs; empty when the text is not clearly one answer.
std::string read_reply(std::string_view text, const Decision& decision);

struct PhoneCommand {
  /// "stop", "status", "pause", ...
  std::string name;
  Strings arguments;
  /// The bot that it names, if any.
  std::string addressee;
};

/// "/extend 1h", "/status@our_bot", or a bare STOP.
std::optional<PhoneCommand> read_phone_command(std::string_view text);

}  // namespace afk
