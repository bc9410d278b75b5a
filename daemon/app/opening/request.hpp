#pragma once

#include <optional>

#include "app/opening/mission.hpp"
#include "common/file.hpp"
#include "common/json.hpp"
#include "common/text.hpp"
#include "common/time.hpp"

namespace afk {

/// The root of the repository that holds the "path" parameter, or else that folder itself.
Path project_of(const Json& params);

/// The "env" parameter, or else the daemon's own environment.
Variables caller_of(const Json& params);
/// `name` says where it was typed.
Duration read_budget(std::string_view name, const std::string& text);

/// The parameters of plan, run and start, checked.
struct Request {
  explicit Request(const Json& params);

  Path project;
  Path cwd;
  /// Empty when the project's list is to be found, or `task` is given.
  std::string source;
  std::optional<std::string> task;
  /// Each value of --only.
  Strings only;
  /// Each value of --on.
  Strings launchers;
  Variables caller;
  /// From --set and flags.
  Variables overrides;
  bool fresh = false;
  Duration utc_offset{};
  Duration budget = 8h;
  std::optional<Time> until;
  Mission mission;
};

}  // namespace afk
