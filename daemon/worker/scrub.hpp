#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "common/file.hpp"

namespace afk {

/// What git checked out, read from a copy of its index that no agent could reach.
class Manifest {
 public:
  /// Nothing unless the file is a whole index of version 2.
  static std::optional<Manifest> read(const Path& index);

  /// Removes from the tree whatever is not, untouched, a file of this checkout. Git then restores what is missing.
  ///
  /// `git clean` would leave nested .git folders, pipes and permissions, and would have to trust the agent's
  /// repository. A change time, by contrast, is the kernel's word: no process can set it.
  void scrub(const Path& tree) const;

 private:
  struct Stamp {
    std::uint32_t seconds = 0;
    std::uint32_t nanoseconds = 0;
    std::uint32_t inode = 0;
    bool is_folder = false;
  };

  void scrub_folder(int folder, std::string& prefix) const;

  std::unordered_map<std::string, Stamp> entries_;
};

/// Identifies the .gitattributes files in an index. When they change, other files may have to be written anew.
std::optional<std::string> attribute_files(const Path& index);

}  // namespace afk
