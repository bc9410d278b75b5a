#pragma once

#include <vector>

#include "common/text.hpp"

namespace afk {

struct ShellScript {
  /// Each starts with its program's bare name: assignments, keywords and wrappers such as sudo are gone.
  std::vector<Strings> commands;
  /// Whether it redirects output into a file.
  bool writes_files = false;
};

/// The commands that a line of shell plainly runs, also inside $(...) and `sh -c`. Nothing is expanded.
ShellScript read_shell(std::string_view text);

}  // namespace afk
