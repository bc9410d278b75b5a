#pragma once

#include <optional>
#include <string>

#include "common/describe.hpp"
#include "common/text.hpp"
#include "model/machine.hpp"
#include "model/price.hpp"

namespace afk {

struct TelegramAccount {
  std::string token;
  /// Empty until `afkctl telegram setup` has found it.
  std::string chat;
  /// Empty: everyone in the chat.
  Strings allowed_users;
  std::string api_base = "https://api.telegram.org";
};
AFK_FIELDS(TelegramAccount, token, chat, allowed_users, api_base)

struct UserSettings {
  TelegramAccount telegram;
  int most_questions = 3;
  Prices prices;
  std::vector<Machine> launchers;

  [[nodiscard]] bool has_telegram() const { return !telegram.token.empty() && !telegram.chat.empty(); }
};
AFK_FIELDS(UserSettings, telegram, most_questions, prices, launchers)

}  // namespace afk
