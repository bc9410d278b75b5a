#pragma once

#include "common/file.hpp"
#include "common/text.hpp"

namespace afk {

/// Where one daemon keeps its state and listens.
struct Places {
  Path state;
  Path socket;

  static Places from(const Variables& environment);

  /// Creates the state directory, for its owner alone.
  void create() const;
  [[nodiscard]] Path database() const { return state / "afkd.db"; }
  [[nodiscard]] Path pid_file() const { return state / "afkd.pid"; }
  [[nodiscard]] Path log() const { return state / "afkd.log"; }
  [[nodiscard]] Path vaults() const { return state / "vaults"; }
  [[nodiscard]] Path session(const std::string& id) const { return state / "sessions" / id; }
  [[nodiscard]] Path attempt(const std::string& session_id, std::int64_t number) const {
    return session(session_id) / "attempts" / std::to_string(number);
  }
};

}  // namespace afk
