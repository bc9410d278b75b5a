#pragma once

#include <gmock/gmock.h>

#include "common/error.hpp"
#include "intake/task_list.hpp"

namespace afk {

/// "a* b<a c<a,b": each id, a star when it is done, and its blockers.
inline std::string shape_of(const TaskList& list) {
  Strings words;
  for (const auto& task : list.tasks) {
    words.push_back(cat(task.id, task.done ? "*" : "", task.blocked_by.empty() ? "" : "<", join(task.blocked_by, ",")));
  }
  return join(words, " ");
}

/// The shape, or else the refusal.
inline std::string reading_of(const std::string& name, const std::string& text, const std::string& tag = "") {
  const auto list = capture([&] { return read_task_file({name, text}, tag); });
  EXPECT_TRUE(list || list.error().code() == Exit::bad_input) << list.error().what();
  return list ? shape_of(*list) : list.error().what();
}

inline std::string times(std::size_t count, std::string_view text) {
  std::string out;
  while (count-- > 0) out += text;
  return out;
}

}  // namespace afk
