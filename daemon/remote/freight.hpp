#pragma once

// Commits and files, packed for the way and unpacked after it.

#include "common/error.hpp"
#include "common/file.hpp"
#include "common/process.hpp"

namespace afk {

/// A bare repository: the vault, or a host's copy of a part of it.
class Depot {
 public:
  Depot(Path folder, const Variables& environment);

  /// The commits, and those of their submodules that are here.
  [[nodiscard]] Strings with_submodules(Strings commits) const;
  /// All that `tips` need and `known` lack. Those of `known` that are not here are passed over.
  void pack(const Strings& tips, const Strings& known, const Path& file) const;
  /// `strict` refuses malformed objects and broken links.
  void unpack(const Path& file, bool strict) const;
  /// Relative to lfs/objects.
  [[nodiscard]] Strings lfs_objects() const;

  void archive(const Path& folder, const Strings& names, const Path& file) const;
  void extract(const Path& file, const Path& folder) const;

 private:
  [[nodiscard]] Command command(Strings argv, std::string input = "") const;
  [[nodiscard]] Strings those_here(const Strings& commits) const;

  Path folder_;
  std::string search_path_;
};

}  // namespace afk
