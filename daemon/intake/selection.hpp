#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/precedent.hpp"
#include "model/task.hpp"

namespace afk {

/// For --only: keeps the tasks that it names, and the finished ones that they build on. Does nothing when it is empty.
///
/// Refuses when a chosen task names a blocker that is neither chosen nor finished. One that merely comes earlier in
/// the list is passed over.
void keep_chosen_tasks(const Strings& only, const std::map<std::string, Precedent>& precedents,
                       std::vector<Task>& tasks, Strings& notices);

}  // namespace afk
