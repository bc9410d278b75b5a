#pragma once

#include <functional>

#include "forge/forge.hpp"
#include "support/forge_world.hpp"

namespace afk {

/// The forge interface, against a real Gitea and the stand-in for GitHub.
class ForgeApiWorld : public ForgeWorld {
 protected:
  [[nodiscard]] std::unique_ptr<Forge> connect() const { return connect_forge(remote, server->least_token(), {}); }
  [[nodiscard]] std::unique_ptr<Forge> connect(const std::string& login) const {
    return connect_forge(remote, server->token_of(login), {});
  }
  [[nodiscard]] Issue read(Number number) const { return connect()->issues({number}, "ready").at(0); }
  /// "STRANGER approved", "STRANGER", or "trusted".
  [[nodiscard]] std::string trust_in(Number number) const {
    const auto found = read(number);
    return found.stranger.empty() ? "trusted" : cat(found.stranger, found.is_approved ? " approved" : "");
  }
};

template <class Thing>
std::vector<Number> numbers_of(const std::vector<Thing>& things) {
  std::vector<Number> numbers;
  numbers.reserve(things.size());
  for (const auto& thing : things) numbers.push_back(thing.number);
  return numbers;
}

inline Strings said_in(const std::vector<Comment>& comments) {
  Strings lines;
  for (const auto& each : comments)
    lines.push_back(cat(each.author, each.place.empty() ? "" : " at ", each.place, ": ", each.body));
  return lines;
}

inline std::string forge_failure_of(const std::function<void()>& work) {
  const auto result = capture(work);
  return result ? "it succeeded" : result.error().what();
}

/// Nothing unless the forge is away.
inline std::optional<Duration> wait_after(const std::function<void()>& work) {
  try {
    work();
  } catch (const ForgeAway& away) {
    return away.wait;
  }
  return std::nullopt;
}

}  // namespace afk
