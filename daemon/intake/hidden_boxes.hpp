#pragma once

// Boxes that their author may have meant as tasks, and that Markdown takes for code, a comment or a quotation.

#include <optional>
#include <string>

#include "intake/checklist_outline.hpp"

namespace afk {

/// The file's text, line for line, with the lists that only their indentation hides moved to the margin. Nothing if it
/// has none.
std::optional<std::string> with_lists_unindented(const Markdown& file, Strings& notices);

/// Refuses a fence or comment that is left open above a box, and points out the other hidden boxes.
void report_hidden_boxes(const Markdown& file, const Outline& outline, Strings& notices);

}  // namespace afk
