#pragma once

#include "common/file.hpp"
#include "http/url.hpp"
#include "model/session.hpp"
#include "model/user_settings.hpp"

namespace afk {

/// How a session reaches its owner. It holds secrets, so it stays out of the record.
struct Contact {
  UserSettings user;
  Network network;
  /// For NOTIFY_CMD.
  Variables environment;

  [[nodiscard]] Reach reach() const { return {user.has_telegram(), user.most_questions}; }
};
AFK_FIELDS(Contact, user, network, environment)

/// The first that exists of the places for user settings.
std::optional<Path> find_user_settings(const Path& project, const Variables& caller);
Path usual_user_settings(const Variables& caller);
/// Blocks.
Contact find_contact(const Charter& charter, const Variables& caller, Strings& notices);

}  // namespace afk
