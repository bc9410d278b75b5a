#pragma once

#include "model/user_settings.hpp"

namespace afk {

/// Refuses a file that is not what it should be, and never repeats its content: it holds a token.
UserSettings read_user_settings(const std::string& file, std::string_view text, Strings& notices);
/// Refuses what cannot be a bot's token, or would not be safe in a URL.
void check_bot_token(std::string_view where, const std::string& token);

}  // namespace afk
