#pragma once

#include "worker/job.hpp"
#include "worker/leash.hpp"

namespace afk {

/// A user's login to an agent, of which each sandbox has a copy. A refresh token works once, so the copies must not
/// each spend it, and what one gets for it must reach all.
class SharedLogin {
 public:
  explicit SharedLogin(const Job& job);

  /// Keeps the user's login and the attempt's copy on whichever tokens are newer. Returns the secrets in them.
  Strings sync();
  /// While the login is due for a refresh, one agent starts at a time, so that the others find it refreshed.
  void await_turn(Leash& leash);
  /// Lets the next start, once this agent has refreshed the login or shown that it will not.
  void pass_turn_if_done(bool is_served);
  /// Since await_turn, by anybody.
  [[nodiscard]] bool was_refreshed() const { return login_ != at_start_; }

 private:
  [[nodiscard]] bool is_due() const;

  const Job& job_;
  const Agent& agent_;
  Path file_;
  std::string login_;
  std::string at_start_;
  Fd turn_;
  Duration turn_ends_{};
};

}  // namespace afk
