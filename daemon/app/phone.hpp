#pragma once

#include "app/sessions.hpp"

namespace afk {

/// Acts on a message or a tap, for the active sessions whose owner sent it. Anybody else gets no reaction.
void hear(Sessions& sessions, Bot& bot, const Update& update);
/// Tells the owners of a bot's sessions that their replies are not getting through.
void report_deafness(Sessions& sessions, Bot& bot, const ApiReply& reply);

}  // namespace afk
