#pragma once

#include <vector>

#include "intake/markdown_task.hpp"

namespace afk {

/// Reads a task's front matter and labelled lines into its draft. Returns, for each of its lines, whether that only
/// tracks or places the task.
std::vector<bool> read_markdown_options(const Markdown& file, TaskLines task, Draft& draft, Strings& notices);

}  // namespace afk
