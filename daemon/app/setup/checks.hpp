#pragma once

// The checks of afkctl doctor that only block.

#include "app/contact.hpp"
#include "app/opening/request.hpp"
#include "common/places.hpp"

namespace afk {

enum class Health : std::uint8_t { ok, warning, problem, skipped };
AFK_VALUES(Health, ok, warning, problem, skipped)

struct Diagnosis {
  Health health = Health::ok;
  /// What was found, and unless all is well, how to mend it.
  std::string detail;
};

/// What the checks so far have learned. What a failed one would have filled in stays empty.
struct Patient {
  Request request;
  const Places& places;
  Charter charter;
  Variables caller;
  Contact contact;
  bool has_settings = false;
  bool has_sandbox = false;

  [[nodiscard]] bool runs_here() const { return request.launchers.empty() || holds(request.launchers, local_machine); }
  [[nodiscard]] bool has_repository() const { return !charter.repository.base.empty(); }
};

/// What it throws is a problem, so its refusals must give the way out.
using Checker = Diagnosis(Patient& patient);

Checker check_project_settings, check_user_settings, check_git, check_sandbox, check_agents, check_logins, check_disk,
    check_lingering;
Checker check_forge;

}  // namespace afk
