#pragma once

#include <cstdint>
#include <string>

#include "intake/draft.hpp"
#include "intake/markdown.hpp"

namespace afk {

/// The lines of one task.
struct TaskLines {
  enum class Start : std::uint8_t { file, heading, box };
  Start start = Start::file;
  std::size_t begin = 0;
  std::size_t end = 0;
  /// Where its steps start, if it is a group of them. Their labelled lines are theirs, and set nothing for the task.
  std::size_t steps = std::string::npos;
};

/// Reads a task's title, brief, identity and per-task lines. Leaves the title empty when there is none.
Draft read_markdown_task(const Markdown& file, TaskLines task, std::string id, Strings& notices);

}  // namespace afk
