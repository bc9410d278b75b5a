#pragma once

#include "app/opening/request.hpp"
#include "model/session.hpp"

namespace afk {

/// Sources .afk.env into the charter's settings. Returns the caller's environment as that file leaves it.
Variables read_project_settings(const Request& request, Charter& charter);
/// Fills in the pipeline and its prompts: the project's own from .afk/, else the built-in ones.
void read_project_pipeline(Charter& charter);

}  // namespace afk
