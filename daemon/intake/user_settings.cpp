#include "intake/user_settings.hpp"

#include <re2/re2.h>

#include <set>
#include <vector>

#include "common/error.hpp"
#include "common/json.hpp"

namespace afk {
namespace {

/// People write numbers with and without quotes, and some tools write 5 as 5.0.
std::string id_in(const Json& value) {
  if (value.is_string()) return cat(trim(value.get<std::string>()));
  const auto text = dump(value);
  return text.ends_with(".0") ? text.substr(0, text.size() - 2) : text;
}

/// "Bot Token", "bot_token" and "botToken" are one key.
std::string bare_key(std::string_view key) { return lower(join(split(key, "_- "), "")); }

/// The library keeps the last of two equal keys without a word.
void refuse_repeated_keys(const std::string& file, std::string_view text) {
  std::vector<std::set<std::string>> open;
  const auto watch = [&](int, Json::parse_event_t event, const Json& value) {
    if (event == Json::parse_event_t::object_start) open.emplace_back();
    if (event == Json::parse_event_t::object_end) open.pop_back();
    if (event != Json::parse_event_t::key) return true;
    // "//" and its like stand for comments.
    const auto key = bare_key(value.get<std::string>());
    if (!open.back().insert(key).second && key.find_first_not_of("/#") != std::string::npos && key != "comment")
      refuse(file, ": \"", one_line(value.get<std::string>(), 40), "\" is given twice. Keep one.");
    return true;
  };
  std::ignore = Json::parse(text, watch, false, true);
}

/// The object's known members, under their proper names. Other tools keep their own keys in the file, so a stray one is
/// pointed out only if it looks like ours.
Json known_members(const std::string& file, const Json& object, const Strings& known, Strings& notices) {
  const Variables sections{{"botToken", "telegram"},
                           {"chatId", "telegram"},
                           {"allowedUserIds", "telegram"},
                           {"apiBase", "telegram"},
                           {"maxEscalationsPerSession", "autoStop"}};
  auto members = Json::object();
  for (auto entry = object.begin(); entry != object.end(); ++entry) {
    const auto key = bare_key(entry.key());
    if (const auto name = std::ranges::find(known, key, bare_key); name != known.end()) {
      members[*name] = *entry;
      continue;
    }
    auto guess = did_you_mean(entry.key(), known);
    for (const auto& name : known) {
      // "token" and "maxEscalations" are too far from their names to count as slips.
      const auto whole = bare_key(name);
      if (guess.empty() && key.size() >= 5 && (whole.starts_with(key) || whole.ends_with(key)))
        guess = cat(" Did you mean ", name, '?');
    }
    for (const auto& [name, section] : sections) {
      if (bare_key(name) == key || bare_key(cat(section, '.', name)) == key)
        guess = cat(" Put ", name, " inside \"", section, "\".");
    }
    // With a misspelt list of users, everyone in the chat would be heard.
    if (guess.contains("allowedUserIds") ||
        (holds(known, "allowedUserIds") && (key.starts_with("allow") || key.contains("user"))))
      refuse(file, ": \"", one_line(entry.key(), 40), "\" is not a setting.",
             guess.empty() ? " Did you mean allowedUserIds?" : guess);
    if (!guess.empty())
      notices.push_back(cat(file, ": \"", one_line(entry.key(), 40), "\" is not a setting, and is ignored.", guess));
  }
  return members;
}

Price read_price(const std::string& where, const Json& listed) {
  const Strings known{"input", "cachedInput", "cacheWrite", "output"};
  Strings ignored;
  const auto parts = listed.is_object() ? known_members(where, listed, known, ignored) : Json();
  if (parts.size() != listed.size() || !parts.contains("input") || !parts.contains("output"))
    refuse(where,
           " must give input and output, and may give cachedInput and cacheWrite: dollars for a million tokens.");
  // A price that is left out for the cache is that of other input.
  const auto dollars = [&](const char* name) {
    const auto text = id_in(parts[parts.contains(name) ? name : "input"]);
    const auto amount = parse_decimal(text.substr(text.starts_with('$') ? 1 : 0)).value_or(-1);
    // A price for one token, as some lists give them, would make a cap a million times too loose.
    if (amount != 0 && !(amount >= 0.001 && amount <= 10'000))
      refuse(where, ": ", name, " must be dollars for a million tokens, such as 1.25.");
    return amount;
  };
  return {dollars("input"), dollars("cachedInput"), dollars("cacheWrite"), dollars("output")};
}

/// A misspelt key could turn a sandbox off or overfill a machine, so none is passed over.
Machine read_launcher(const std::string& file, const std::string& name, const Json& listed) {
  const auto where = cat(file, ": the launcher \"", one_line(name, 40), '"');
  static const RE2 plain(R"(\w[\w.-]{0,39})");
  if (!RE2::FullMatch(name, plain)) refuse(where, " needs a name of up to 40 letters, digits, dots and dashes.");
  const auto object = listed.is_string() ? Json{{"command", listed}} : listed;
  if (!object.is_object()) refuse(where, " must be a command, or an object.");
  const Strings known{"command", "slots",   "runs",    "pool",         "isolated",       "path",
                      "folder",  "passEnv", "sendEnv", "queueTimeout", "silenceTimeout", "reconnectTimeout"};
  Machine machine{.name = name};
  for (auto entry = object.begin(); entry != object.end(); ++entry) {
    const auto found = std::ranges::find(known, bare_key(entry.key()), bare_key);
    if (found == known.end())
      refuse(where, ": \"", one_line(entry.key(), 40), "\" is not a setting.", did_you_mean(entry.key(), known));
    const auto& key = *found;
    const auto text = id_in(*entry);
    const auto require = [&](bool is_met, std::string_view form) {
      if (!is_met) refuse(where, ": ", key, " must be ", form, '.');
    };
    require(!text.contains("\u00a0"), "free of no-break spaces, which look like spaces but part no words");
    if (key == "command") {
      require(entry->is_string() && !text.contains('\n'), R"(one line, such as "ssh build1")");
      machine.command = text;
    } else if (key == "path" || key == "folder") {
      const auto is_whole = [](const std::string& folder) {
        return folder.starts_with('/') || folder.starts_with("~/");
      };
      require(std::ranges::all_of(split(text, ":"), is_whole) && !text.contains('\n'), "absolute, or start with ~/");
      (key == "path" ? machine.path : machine.folder) = text;
    } else if (key == "slots") {
      const auto slots = parse_integer(text).value_or(0);
      require(slots >= 1 && slots <= 1000, "a whole number from 1 to 1000");
      machine.slots = static_cast<int>(slots);
    } else if (key == "runs") {
      require(holds({"agents", "gates", "both"}, lower(text)), "agents, gates or both");
      machine.runs_agents = lower(text) != "gates";
      machine.runs_gates = lower(text) != "agents";
    } else if (key == "pool" || key == "isolated") {
      require(holds({"true", "false"}, lower(text)), "true or false");
      (key == "pool" ? machine.is_pool : machine.isolates) = lower(text) == "true";
    } else if (key.ends_with("Env")) {
      for (const auto& names : *entry) {
        require(names.is_string(), "a list of variables' names");
        std::ranges::copy(split(id_in(names), " ,"),
                          std::back_inserter(key == "passEnv" ? machine.pass_env : machine.send_env));
      }
    } else if (key == "reconnectTimeout") {
      machine.reconnect_timeout = parse_duration(text).value_or(-1s);
      require(machine.reconnect_timeout >= 0s, "a duration such as 10m, or 0");
    } else {
      auto& limit = key == "queueTimeout" ? machine.queue_timeout : machine.silence_timeout;
      limit = parse_duration(text).value_or(0s);
      require(limit >= 1s, "a duration such as 90s or 10m");
    }
  }
  if (name != local_machine && machine.is_local()) refuse(where, R"( needs a command, such as "ssh build1".)");
  Strings ignored;
  if (name == local_machine && object.size() != known_members(where, object, {"slots", "runs"}, ignored).size())
    refuse(where, " is this machine, and takes only slots and runs.");
  return machine;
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
  const auto whole = parse_json_object(file, text);
  refuse_repeated_keys(file, text);
  const auto json = known_members(file, whole, {"telegram", "autoStop", "prices", "launchers"}, notices);
  for (auto entry = json.begin(); entry != json.end(); ++entry) {
    if (!entry->is_null() && !entry->is_object()) refuse(file, ": \"", entry.key(), "\" must be an object.");
  }
  const auto section = [&](const char* name, const Strings& known) {
    return known_members(file, member(json, name), known, notices);
  };
  UserSettings settings{read_account(file, section("telegram", {"botToken", "chatId", "allowedUserIds", "apiBase"}))};
  const auto auto_stop = section("autoStop", {"maxEscalationsPerSession"});
  if (const auto& cap = member(auto_stop, "maxEscalationsPerSession"); !cap.is_null()) {
    const auto most = parse_integer(id_in(cap)).value_or(-1);
    if (most < 0 || most > 1000)
      refuse(file, ": autoStop.maxEscalationsPerSession must be a whole number from 0 to 1000.");
    settings.most_questions = static_cast<int>(most);
  }
  const auto& prices = member(json, "prices");
  for (auto entry = prices.begin(); entry != prices.end(); ++entry)
    settings.prices[lower(trim(entry.key()))] =
        read_price(cat(file, ": the price of ", one_line(entry.key(), 60)), *entry);
  const auto& launchers = member(json, "launchers");
  for (auto entry = launchers.begin(); entry != launchers.end(); ++entry)
    settings.launchers.push_back(read_launcher(file, cat(trim(entry.key())), *entry));
  return settings;
}

void check_bot_token(std::string_view where, const std::string& token) {
  static const RE2 plain(R"([\w:.-]{1,200})");
  if (!RE2::FullMatch(token, plain))
    refuse(where, " is not a bot's token. @BotFather gives one such as 123456:ABC-def.");
}

}  // namespace afk
