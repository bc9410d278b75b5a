#include "agents/meter.hpp"

#include <algorithm>

namespace afk {
namespace {

Price dearest_of(const Prices& prices) {
  // The dearest of Claude's list prices, as for a run that was killed before it named its cost.
  Price dearest{5, 0.5, 6.25, 25};
  for (const auto& listed : prices) {
    for (const auto part : {&Price::input, &Price::cached_input, &Price::cache_write, &Price::output})
      dearest.*part = std::max(dearest.*part, listed.second.*part);
  }
  return dearest;
}

double cost_of(const Tokens& tokens, const Price& price) {
  const auto millions = [&](std::size_t kind) { return static_cast<double>(tokens.at(kind)) / 1e6; };
  return millions(0) * price.input + millions(1) * price.cached_input + millions(2) * price.cache_write +
         millions(3) * price.output;
}

}  // namespace

std::int64_t count_at(const Json& object, std::string_view key) {
  return static_cast<std::int64_t>(std::clamp(number_at(object, key), 0.0, 1e11));
}

double dollars_at(const Json& object, std::string_view key) { return std::clamp(number_at(object, key), 0.0, 1e6); }

Tokens apart_from_cache(std::int64_t all_input, std::int64_t read, std::int64_t written, std::int64_t output) {
  return {std::max<std::int64_t>(all_input - read - written, 0), read, written, output};
}

void add_to(Tokens& sum, const Tokens& more) {
  for (std::size_t kind = 0; kind < sum.size(); ++kind) sum.at(kind) += more.at(kind);
}

Tokens raise_to(Tokens& known, const Tokens& now) {
  Tokens more{};
  for (std::size_t kind = 0; kind < now.size(); ++kind)
    more.at(kind) = std::max<std::int64_t>(now.at(kind) - known.at(kind), 0);
  add_to(known, more);
  return more;
}

double add_tokens(const Tokens& tokens, Usage& usage) {
  const auto [input, read, written, output] = tokens;
  usage.input_tokens += input + read + written;
  usage.output_tokens += output;
  const auto weight = static_cast<double>(20 * input + 2 * read + 25 * written + 100 * output) / 20;
  usage.weight += weight;
  return weight;
}

void replace_figures(Usage& usage, const Usage& figures) {
  usage.cost_usd = figures.cost_usd;
  usage.input_tokens = figures.input_tokens;
  usage.output_tokens = figures.output_tokens;
  usage.weight = figures.weight;
  usage.unpriced_weight = 0;
}

std::optional<Price> price_of(const Prices& prices, std::string_view model) {
  for (const auto name : {model, model.substr(model.find('/') + 1)}) {
    if (const auto found = prices.find(lower(name)); found != prices.end()) return found->second;
  }
  return std::nullopt;
}

void charge_tokens(const Tokens& tokens, std::string_view model, double stated_usd, const AgentOptions& options,
                   Usage& usage) {
  auto price = price_of(options.prices, model);
  if (!price && stated_usd == 0 && options.max_cost > 0) price = dearest_of(options.prices);
  const auto cost = price ? cost_of(tokens, *price) : stated_usd;
  usage.cost_usd += cost;
  const auto weight = add_tokens(tokens, usage);
  // A session works its own prices out from its weight, which tokens with no cost would water down.
  if (cost == 0) usage.weight -= weight;
}

}  // namespace afk
