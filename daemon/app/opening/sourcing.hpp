#pragma once

#include <vector>

#include "common/file.hpp"
#include "intake/early_expansion.hpp"

namespace afk {

/// What the file leaves behind, and how it got there.
struct Sourced {
  Variables values;
  Strings variables_before;
  std::vector<TracedCommand> commands;

  /// The last command that assigns the key, or null.
  [[nodiscard]] const TracedCommand* assignment_of(const std::string& key) const;
  /// Where the value comes from: past KEY=${KEY:-default}, which keeps it, and past a KEY= in quotes.
  [[nodiscard]] const TracedCommand* setter_of(const std::string& key) const;
  [[nodiscard]] bool mentions(const std::string& key) const;
};

/// Has bash read .afk.env, whose content is `bytes`. Blocks, and refuses a file that bash complains of.
Sourced source_settings(const Path& file, const std::string& bytes, const Variables& caller);

}  // namespace afk
