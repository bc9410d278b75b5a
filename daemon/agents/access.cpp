#include "agents/access.hpp"

#include <algorithm>

namespace afk {

Json json_in(std::string_view text) { return parse_json(text).value_or(Json()); }

std::string folder_named(const Variables& caller, const std::string& variable, std::string_view in_home) {
  const auto chosen = value_of(caller, variable);
  return chosen.empty() ? cat(value_of(caller, "HOME"), in_home) : chosen;
}

Variables variables_named(const Variables& caller, const Strings& names) {
  auto named = caller;
  std::erase_if(named, [&](const auto& variable) {
    return variable.second.empty() || std::ranges::none_of(names, [&](std::string_view name) {
             return name.ends_with('*') ? variable.first.starts_with(name.substr(0, name.size() - 1))
                                        : variable.first == name;
           });
  });
  return named;
}

AgentAccess choose_billing(Variables environment, const Strings& keys, Payment login, const Credentials& credentials) {
  AgentAccess access{std::move(environment), login};
  Strings withheld;
  for (const auto& key : keys) {
    if (!access.environment.contains(key)) continue;
    if (login == Payment::unknown || holds(credentials.pass_env, key)) {
      access.payment = Payment::by_token;
    } else {
      access.environment.erase(key);
      withheld.push_back(key);
    }
  }
  access.billing = "no login or key was found, so it depends on its own settings";
  if (access.payment == Payment::by_token) access.billing = "an API key, paid by the token";
  if (access.payment == Payment::subscription) access.billing = "your subscription";
  if (!withheld.empty()) access.billing += cat("; ", join(withheld, ", "), " is withheld unless PASS_ENV names it");
  return access;
}

bool take_newer_tokens(Json& ours, const Json& theirs, const Strings& tokens, const std::string& stamp) {
  if (number_at(theirs, stamp) <= number_at(ours, stamp)) return false;
  if (std::ranges::any_of(tokens, [&](const std::string& key) { return text_at(theirs, key).empty(); })) return false;
  for (const auto& key : tokens) ours[key] = theirs[key];
  ours[stamp] = theirs[stamp];
  return true;
}

std::optional<Time> expiry_at(const Json& tokens, std::string_view key) {
  if (!member(tokens, key).is_number()) return std::nullopt;
  return time_from_seconds(number_at(tokens, key) / 1000);
}

}  // namespace afk
