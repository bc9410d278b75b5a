#pragma once

#include "app/opening/request.hpp"
#include "model/session.hpp"
#include "model/task.hpp"

namespace afk {

/// Reads the request's task list, with fingerprints. Fills in the charter's source.
std::vector<Task> read_task_source(const Request& request, Charter& charter);
/// What the form of the list asks of the pipeline, once that has been read.
void apply_list_rules(Charter& charter);

}  // namespace afk
