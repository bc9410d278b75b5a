#pragma once

#include <string>
#include <vector>

#include "model/task_spec.hpp"

namespace afk {

constexpr std::size_t largest_brief = std::size_t{1} << 20U;
constexpr std::size_t largest_source_file = 16 * largest_brief;

struct SourceFile {
  /// As the user would type it: "tasks/03-cli.md".
  std::string path;
  std::string bytes;
};

/// Tasks with unique ids, whose blockers all exist and form no cycle.
struct TaskList {
  /// What was read, in words: "a folder of Markdown files".
  std::string form;
  std::vector<TaskSpec> tasks;
  /// One line for each thing that was left out or is worth a look, starting with its file and line.
  Strings notices;
};

/// Both refuse bad input with its file and line.
TaskList read_task_folder(const std::string& folder, std::vector<SourceFile> files);
TaskList read_task_file(const SourceFile& file);

}  // namespace afk
