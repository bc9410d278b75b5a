#pragma once

#include "app/opening/request.hpp"
#include "model/session.hpp"
#include "model/task.hpp"

namespace afk {

/// Reads the request's task list, with fingerprints. Fills in the charter's source.
std::vector<Task> read_task_source(const Request& request, Charter& charter);

}  // namespace afk
