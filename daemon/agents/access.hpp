#pragma once

// What the agents' ways with credentials have in common.

#include "agents/agent.hpp"
#include "common/json.hpp"

namespace afk {

/// Null when it is not JSON.
Json json_in(std::string_view text);
/// The variable's value, or else that folder of the home.
std::string folder_named(const Variables& caller, const std::string& variable, std::string_view in_home);
/// Those that are not empty. A name that ends in * stands for all that start like it.
Variables variables_named(const Variables& caller, const Strings& names);

/// The programs prefer a key to a login, which would bill a subscriber by the token without a word. So with a `login`
/// the `keys` are withheld, unless PASS_ENV names them.
AgentAccess choose_billing(Variables environment, const Strings& keys, Payment login, const Credentials& credentials);

/// Copies the `tokens` and their `stamp` if that is later than ours, and they are all there.
bool take_newer_tokens(Json& ours, const Json& theirs, const Strings& tokens, const std::string& stamp);
/// From milliseconds since 1970.
std::optional<Time> expiry_at(const Json& tokens, std::string_view key);

}  // namespace afk
