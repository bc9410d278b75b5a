#pragma once

#include <array>

#include "agents/agent.hpp"
#include "common/json.hpp"

namespace afk {

/// Input, read from the cache, written to it, and output.
using Tokens = std::array<std::int64_t, 4>;

/// For figures from another program, which may be anything.
std::int64_t count_at(const Json& object, std::string_view key);
double dollars_at(const Json& object, std::string_view key);
/// For programs whose count of input takes in what was cached.
Tokens apart_from_cache(std::int64_t all_input, std::int64_t read, std::int64_t written, std::int64_t output);

void add_to(Tokens& sum, const Tokens& more);
/// For a count that is given again and again. Returns how much it has risen.
Tokens raise_to(Tokens& known, const Tokens& now);
/// Returns their weight, by the usual ratios of list prices.
double add_tokens(const Tokens& tokens, Usage& usage);
/// The cost and the tokens, and nothing else.
void replace_figures(Usage& usage, const Usage& figures);

/// Also finds "provider/model" under "model".
std::optional<Price> price_of(const Prices& prices, std::string_view model);
/// At the user's price for the model, or else at what the agent stated. With neither they cost nothing, unless there is
/// a cap on cost to hold: then they cost the most that any model is known to.
void charge_tokens(const Tokens& tokens, std::string_view model, double stated_usd, const AgentOptions& options,
                   Usage& usage);

}  // namespace afk
