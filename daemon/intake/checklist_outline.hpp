#pragma once

// Which lines of a single Markdown file are tasks, and which are text around them.

#include <optional>
#include <string>
#include <vector>

#include "intake/markdown_task.hpp"

namespace afk {

struct Outline {
  struct Section {
    std::size_t parent = 0;
    int level = 0;
    /// Its heading and the lines under it that belong to no task or subsection.
    std::string text;
    /// The heading, its own or a parent's, that keeps its tasks from being scheduled.
    std::string optional_heading;
    /// Counts those of its subsections too.
    bool has_tasks = false;
  };
  struct Task {
    TaskLines lines;
    std::string id;
    std::size_t section = 0;
    /// Its section's, or its own.
    std::string optional_heading;
  };

  /// The first is the text before any heading, and everything's ancestor.
  std::vector<Section> sections;
  /// Empty when the whole file is one task.
  std::vector<Task> tasks;
};

/// `groups` are the tasks, in order, where those are groups of steps. Otherwise it is empty.
Outline outline_of(const Markdown& file, const std::vector<Outline::Task>& groups, Strings& notices);

/// The file's text with a space in "#Optional", and in the headings after it that lack one. Nothing if it has none.
std::optional<std::string> with_headings_mended(const Markdown& file);

bool is_heading(const Line& line);
bool is_box(const Line& line);
bool has_task_headings(const Markdown& file);

}  // namespace afk
