#include "intake/user_settings.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "common/error.hpp"
#include "common/json.hpp"
#include "intake/data_files.hpp"

namespace afk {
namespace {

/// People write numbers with and without quotes, and some tools write 5 as 5.0. A list or an object gives what no
/// setting takes.
std::string plain_value(const Datum& value) {
  if (value.kind != Datum::Kind::text) return "\n";
  const auto& text = value.text;
  return text.ends_with(".0") && parse_decimal(text) ? text.substr(0, text.size() - 2) : text;
}

void assign_to_launcher(Machine& machine, const std::string& key, const Datum& entry, const std::string& where) {
  const auto text = plain_value(entry);
  const auto require = [&](bool is_met, std::string_view form) {
    if (!is_met) refuse(where, ": ", key, " must be ", form, '.');
  };
  require(!text.contains("\u00a0"), "free of no-break spaces, which look like spaces but part no words");
  if (key == "command") {
    require(!parse_decimal(text) && !text.contains('\n'), R"(one line, such as "ssh build1")");
    machine.command = text;
  } else if (key == "path" || key == "folder") {
    const auto is_whole = [](const std::string& folder) { return folder.starts_with('/') || folder.starts_with("~/"); };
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
    for (const auto& names : each_value(entry)) {
      require(names.kind == Datum::Kind::text, "a list of variables' names");
      (key == "passEnv" ? machine.pass_env : machine.send_env).append_range(split(names.text, " ,"));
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

class UserSettingsReader {
 public:
  UserSettingsReader(const std::string& file, Strings& notices) : file_(file), notices_(notices) {}

  UserSettings read(const Datum& root) {
    refuse_repeated_keys(root);
    UserSettings settings;
    for (const auto& [name, section] : known_members(root, {"telegram", "autoStop", "prices", "launchers"})) {
      if (!section->is_map()) refuse(at(*section), '"', name, "\" must be an object.");
      if (name == "telegram") settings.telegram = read_account(*section);
      if (name == "autoStop") read_auto_stop(*section, settings);
      for (const auto& entry : section->items) {
        if (name == "prices") settings.prices[lower(entry.key)] = read_price(entry);
        if (name == "launchers") settings.launchers.push_back(read_launcher(entry));
      }
    }
    std::ranges::sort(settings.launchers, {}, &Machine::name);
    return settings;
  }

 private:
  [[nodiscard]] std::string at(const Datum& datum) const { return cat(file_, ':', datum.line, ": "); }

  // NOLINTNEXTLINE(misc-no-recursion): the depth is limited
  void refuse_repeated_keys(const Datum& datum) const {
    std::set<std::string> seen;
    for (const auto& item : datum.items) {
      // "//" and its like stand for comments.
      const auto key = plain_key(item.key);
      if (!seen.insert(key).second && key.find_first_not_of("/#") != std::string::npos && key != "comment")
        refuse(at(item), '"', one_line(item.key, 40), "\" is given twice. Keep one.");
      refuse_repeated_keys(item);
    }
  }

  /// The object's known members that have a value, under their proper names.
  std::map<std::string, const Datum*> known_members(const Datum& object, const Strings& known) {
    std::map<std::string, const Datum*> members;
    for (const auto& entry : object.items) {
      const auto name = std::ranges::find(known, plain_key(entry.key), plain_key);
      if (name == known.end()) {
        point_out_stray(entry, known);
      } else if (!plain_value(entry).empty()) {
        members[*name] = &entry;
      }
    }
    return members;
  }

  /// Other tools keep their own keys in the file, so only if it looks like ours.
  void point_out_stray(const Datum& entry, const Strings& known) {
    const Variables sections{{"botToken", "telegram"},
                             {"chatId", "telegram"},
                             {"allowedUserIds", "telegram"},
                             {"apiBase", "telegram"},
                             {"maxEscalationsPerSession", "autoStop"}};
    const auto key = plain_key(entry.key);
    auto guess = did_you_mean(entry.key, known);
    for (const auto& name : known) {
      // "token" and "maxEscalations" are too far from their names to count as slips.
      const auto whole = plain_key(name);
      if (guess.empty() && key.size() >= 5 && (whole.starts_with(key) || whole.ends_with(key)))
        guess = cat(" Did you mean ", name, '?');
    }
    for (const auto& [name, section] : sections) {
      if (plain_key(name) == key || plain_key(cat(section, '.', name)) == key)
        guess = cat(" Put ", name, " inside \"", section, "\".");
    }
    const auto stray = cat(at(entry), '"', one_line(entry.key, 40), "\" is not a setting");
    // With a misspelt list of users, everyone in the chat would be heard.
    if (guess.contains("allowedUserIds") ||
        (holds(known, "allowedUserIds") && (key.starts_with("allow") || key.contains("user"))))
      refuse(stray, '.', guess.empty() ? " Did you mean allowedUserIds?" : guess);
    if (!guess.empty()) notices_.push_back(cat(stray, ", and is ignored.", guess));
  }

  TelegramAccount read_account(const Datum& telegram) {
    static const RE2 url(R"(https?://[!-~]+)");
    TelegramAccount account;
    for (const auto& [key, value] : known_members(telegram, {"botToken", "chatId", "allowedUserIds", "apiBase"})) {
      const auto where = cat(at(*value), "telegram.", key);
      const auto text = plain_value(*value);
      if (key == "botToken") {
        check_bot_token(where, account.token = text);
      } else if (key == "chatId") {
        if (!parse_integer(account.chat = text))
          refuse(where, " must be the chat's number. afkctl telegram setup finds it.");
      } else if (key == "apiBase") {
        account.api_base = text.substr(0, text.find_last_not_of('/') + 1);
        if (!RE2::FullMatch(account.api_base, url)) refuse(where, " must be a URL that starts with https://.");
      } else {
        for (const auto& user : each_value(*value)) {
          if (!parse_integer(account.allowed_users.emplace_back(plain_value(user))))
            refuse(at(user), "telegram.allowedUserIds must be a list of numbers.");
        }
      }
    }
    return account;
  }

  void read_auto_stop(const Datum& auto_stop, UserSettings& settings) {
    for (const auto& [key, cap] : known_members(auto_stop, {"maxEscalationsPerSession"})) {
      const auto most = parse_integer(plain_value(*cap)).value_or(-1);
      if (most < 0 || most > 1000) refuse(at(*cap), "autoStop.", key, " must be a whole number from 0 to 1000.");
      settings.most_questions = static_cast<int>(most);
    }
  }

  Price read_price(const Datum& listed) {
    const auto subject = cat("the price of ", one_line(listed.key, 60));
    const auto parts = known_members(listed, {"input", "cachedInput", "cacheWrite", "output"});
    if (parts.size() != listed.items.size() || !parts.contains("input") || !parts.contains("output"))
      refuse(at(listed), subject,
             " must give input and output, and may give cachedInput and cacheWrite: dollars for a million tokens.");
    // A price that is left out for the cache is that of other input.
    const auto dollars = [&](const char* name) {
      const auto& part = *parts.at(parts.contains(name) ? name : "input");
      const auto amount = parse_decimal(part.text.substr(part.text.starts_with('$') ? 1 : 0)).value_or(-1);
      // A price for one token, as some lists give them, would make a cap a million times too loose.
      if (amount != 0 && !(amount >= 0.001 && amount <= 10'000))
        refuse(at(part), subject, ": ", name, " must be dollars for a million tokens, such as 1.25.");
      return amount;
    };
    return {dollars("input"), dollars("cachedInput"), dollars("cacheWrite"), dollars("output")};
  }

  /// A misspelt key could turn a sandbox off or overfill a machine, so none is passed over.
  [[nodiscard]] Machine read_launcher(const Datum& listed) const {
    static const RE2 plain(R"(\w[\w.-]{0,39})");
    const Strings known{"command", "slots",   "runs",    "pool",         "isolated",       "path",
                        "folder",  "passEnv", "sendEnv", "queueTimeout", "silenceTimeout", "reconnectTimeout"};
    const auto where = [&](const Datum& datum) {
      return cat(at(datum), "the launcher \"", one_line(listed.key, 40), '"');
    };
    if (!RE2::FullMatch(listed.key, plain))
      refuse(where(listed), " needs a name of up to 40 letters, digits, dots and dashes.");
    if (listed.is_list()) refuse(where(listed), " must be a command, or an object.");
    Machine machine{.name = listed.key};
    for (const auto& entry : listed.is_map() ? std::span(listed.items) : std::span(&listed, 1)) {
      const auto key = std::ranges::find(known, listed.is_map() ? plain_key(entry.key) : "command", plain_key);
      if (key == known.end())
        refuse(where(entry), ": \"", one_line(entry.key, 40), "\" is not a setting.", did_you_mean(entry.key, known));
      if (machine.name == local_machine && *key != "slots" && *key != "runs")
        refuse(where(entry), " is this machine, and takes only slots and runs.");
      assign_to_launcher(machine, *key, entry, where(entry));
    }
    if (machine.name != local_machine && machine.is_local())
      refuse(where(listed), R"( needs a command, such as "ssh build1".)");
    return machine;
  }

  const std::string& file_;
  Strings& notices_;
};

}  // namespace

UserSettings read_user_settings(const std::string& file, std::string_view text, Strings& notices) {
  const auto normal = normalise_text(text);
  // This one refuses bad syntax without quoting the file.
  if (parse_json_object(file, normal).empty()) return {};
  return UserSettingsReader(file, notices).read(json_datum(file, normal));
}

void check_bot_token(std::string_view where, const std::string& token) {
  static const RE2 plain(R"([\w:.-]{1,200})");
  if (!RE2::FullMatch(token, plain))
    refuse(where, " is not a bot's token. @BotFather gives one such as 123456:ABC-def.");
}

}  // namespace afk
