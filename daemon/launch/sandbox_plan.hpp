#pragma once

#include "common/places.hpp"
#include "model/settings.hpp"
#include "worker/job.hpp"

namespace afk {

struct SandboxNeeds {
  const Repository& repository;
  const Settings& settings;
  const Variables& caller;
  const Places& places;
  /// The agents' programs and scripts.
  const std::vector<Path>& files;
};

/// Shows toolchains and hides secrets. Tries the result once, and refuses with the way out if it cannot start.
SandboxPlan plan_sandbox(const SandboxNeeds& needs);

}  // namespace afk
