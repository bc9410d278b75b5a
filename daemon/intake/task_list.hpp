#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/task_spec.hpp"

namespace afk {

constexpr std::size_t largest_brief = std::size_t{1} << 20U;
constexpr std::size_t largest_source_file = 50 * largest_brief;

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
  /// A Markdown file with no list in it, read as one task.
  bool is_prose = false;
  /// Its tasks start in the order listed, and a red gate is put to the owner.
  bool is_stepwise = false;
};

/// Each refuses bad input with its file and line.
TaskList read_task_folder(const std::string& folder, std::vector<SourceFile> files);
/// In any form. `tag` chooses one of a Task Master file's lists.
TaskList read_task_file(const SourceFile& file, const std::string& tag = "");
/// From --task.
TaskList read_typed_task(const std::string& text);

/// A README, an index or a template, which a folder of tasks may hold too.
bool is_about_the_folder(std::string_view stem);

}  // namespace afk
