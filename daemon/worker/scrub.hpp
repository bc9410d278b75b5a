#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/file.hpp"
#include "common/text.hpp"

namespace afk {

/// What a scrub has left of a slot's last checkout.
enum class Remains : std::uint8_t { nothing, part, whole };

/// What a scrub would find.
struct Leftovers {
  /// The files and folders that it would remove.
  Strings paths;
  Remains remains = Remains::part;
};

/// The files that a git index names, and how each was when git last looked at it.
///
/// A change time is the kernel's word: no process can set it.
class Manifest {
 public:
  using Remover = std::function<void(int folder, const std::string& name)>;

  /// Nothing unless the file is a whole index of version 2.
  static std::optional<Manifest> read(const Fd& index, std::uintmax_t largest = UINTMAX_MAX);

  /// Hands `remove` whatever in the tree is not .git or, untouched, one of its files. Returns whether they are all
  /// there. Only for a copy of the index that no agent could reach.
  ///
  /// `git clean` would leave nested .git folders, pipes and permissions, and would have to trust the agent's
  /// repository.
  bool scrub(const Path& tree, const Remover& remove) const;  // NOLINT(*-nodiscard)

  /// Whether the folder holds the git tree with this id and, apart from .git, nothing else. False when in doubt.
  [[nodiscard]] bool finds_exactly(const std::string& id, const Path& tree) const;
  /// In a tree that `found` finds exactly.
  [[nodiscard]] Leftovers leftovers_in(const Manifest& found) const;

  /// The id of the tree that the files make. Empty unless git has noted it.
  [[nodiscard]] std::string tree_id() const;
  /// Whether each object is one of its files or folders.
  [[nodiscard]] bool names_all(const std::set<std::string>& ids) const;
  /// About what the files take on a disk.
  [[nodiscard]] std::uint64_t bytes_on_disk() const;
  /// Identifies its .gitattributes files. When they change, other files may have to be written anew.
  [[nodiscard]] std::string attribute_files() const;

 private:
  struct Entry {
    /// A zero follows it.
    std::string_view name;
    std::string_view fields;
  };
  struct Surveyor;

  /// `entries` are those under the folder, and the first `depth` bytes of their names lead to it. Returns how many were
  /// untouched.
  std::size_t survey(int folder, std::span<const Entry> entries, std::size_t depth, const Surveyor& surveyor) const;
  [[nodiscard]] std::size_t survey(const Path& tree, const Surveyor& surveyor) const;
  [[nodiscard]] bool is_untouched(std::string_view fields, const struct stat& status) const;

  /// What the views point into.
  std::shared_ptr<const std::string> bytes_;
  std::vector<Entry> entries_;
  std::string_view extensions_;
  timespec written_{};
};

}  // namespace afk
