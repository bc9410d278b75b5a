#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace afk {

/// A file in a tree. No id: there is none.
struct Blob {
  std::string id;
  std::uint32_t mode = 0;

  explicit operator bool() const { return !id.empty(); }
  [[nodiscard]] bool is_plain_file() const { return (mode & 0170000U) == 0100000U; }
};

struct FileChange {
  std::string path;
  Blob before;
  Blob after;
};

/// Lines that differ, counted from 0.
struct Hunk {
  std::size_t old_start = 0;
  std::size_t old_count = 0;
  std::size_t new_start = 0;
  std::size_t new_count = 0;
};

/// Two commits, and the means to read them.
struct Diff {
  std::vector<FileChange> changes;
  /// Empty for what is not a plain file.
  std::function<std::string(const Blob&)> text_of;
  /// What the older commit has at a path: a file, or a folder.
  std::function<Blob(const std::string&)> in_base;
  std::function<std::vector<Hunk>(const std::string&, const std::string&)> compare;
};

/// Puts `text` at the path if it has any, else `blob`; with neither, removes the path.
struct Edit {
  std::string path;
  Blob blob;
  std::optional<std::string> text;
};

}  // namespace afk
