#include "intake/user_settings.hpp"

#include <re2/re2.h>

#include "common/error.hpp"
#include "common/json.hpp"

namespace afk {
namespace {

/// People write ids with and without quotes.
std::string id_in(const Json& value) { return value.is_string() ? cat(trim(value.get<std::string>())) : dump(value); }

void point_out_strays(const std::string& file, const Json& object, const Strings& known, Strings& notices) {
  for (auto entry = object.begin(); entry != object.end(); ++entry) {
    const auto guess = did_you_mean(entry.key(), known);
    if (holds(known, entry.key()) || guess.empty()) continue;
    // With a misspelt list of users, everyone in the chat would be heard.
    if (guess.contains("allowedUserIds"))
      refuse(file, ": \"", one_line(entry.key(), 40), "\" is not a setting.", guess);
    notices.push_back(cat(file, ": \"", one_line(entry.key(), 40), "\" is not a setting, and is ignored.", guess));
  }
}

TelegramAccount read_account(const std::string& file, const Json& telegram) {
  TelegramAccount account;
  if (const auto& token = member(telegram, "botToken"); !token.is_null()) account.token = id_in(token);
  if (!account.token.empty()) check_bot_token(file + ": telegram.botToken", account.token);
  if (const auto& chat = member(telegram, "chatId"); !chat.is_null()) account.chat = id_in(chat);
  if (!account.chat.empty() && !parse_integer(account.chat)) {
    refuse(file, ": telegram.chatId must be the chat's number. afkctl telegram setup finds it.");
  }
  for (const auto& user : member(telegram, "allowedUserIds")) {
    if (!parse_integer(account.allowed_users.emplace_back(id_in(user))))
      refuse(file, ": telegram.allowedUserIds must be a list of numbers.");
  }
  if (const auto& base = member(telegram, "apiBase"); !base.is_null()) account.api_base = id_in(base);
  while (account.api_base.ends_with('/')) account.api_base.pop_back();
  static const RE2 url(R"(https?://[!-~]+)");
  if (!RE2::FullMatch(account.api_base, url))
    refuse(file, ": telegram.apiBase must be a URL that starts with https://.");
  return account;
}

}  // namespace

UserSettings read_user_settings(const std::string& file, std::string_view text, Strings& notices) {
  const auto json = parse_json_object(file, text);
  const auto section = [&](const char* name, const Strings& known) {
    const auto& object = member(json, name);
    if (!object.is_null() && !object.is_object()) refuse(file, ": \"", name, "\" must be an object.");
    point_out_strays(file, object, known, notices);
    return object;
  };
  point_out_strays(file, json, {"telegram", "autoStop"}, notices);
  UserSettings settings{read_account(file, section("telegram", {"botToken", "chatId", "allowedUserIds", "apiBase"}))};
  const auto auto_stop = section("autoStop", {"maxEscalationsPerSession"});
  if (const auto& cap = member(auto_stop, "maxEscalationsPerSession"); !cap.is_null()) {
    const auto most = parse_integer(id_in(cap)).value_or(-1);
    if (most < 0 || most > 1000)
      refuse(file, ": autoStop.maxEscalationsPerSession must be a whole number from 0 to 1000.");
    settings.most_questions = static_cast<int>(most);
  }
  return settings;
}

void check_bot_token(std::string_view where, const std::string& token) {
  static const RE2 plain(R"([\w:.-]{1,200})");
  if (!RE2::FullMatch(token, plain))
    refuse(where, " is not a bot's token. @BotFather gives one such as 123456:ABC-def.");
}

}  // namespace afk
