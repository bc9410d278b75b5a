#pragma once

#include "app/opening/request.hpp"
#include "model/session.hpp"
#include "model/task.hpp"

// What is particular to a session of the autocomplete pipeline.

namespace afk {

/// Fills in the charter's source and command.
Task objective_task(const Mission& mission, Charter& charter);

/// read_project_settings, with the sentinel's values above those of .afk.env and below those of the command line.
Variables read_settings_under_the_sentinel(Request request, Charter& charter);

/// For --parallel. It changes nothing else in the file, and makes none.
void record_parallel(const Request& request);

}  // namespace afk
