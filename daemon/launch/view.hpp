#pragma once

#include <vector>

#include "worker/job.hpp"

namespace afk {

/// Builds the mounts of a sandbox, adding only those that change what it sees.
class View {
 public:
  /// `wide` are folders such as /tmp and the home: hidden, and never shown whole again.
  explicit View(const std::vector<Path>& wide);

  void hide(const Path& path);
  /// Also recreates the links that lead to it. A path that does not exist is passed over.
  void show(const Path& path, Access access = Access::readable);
  /// Like show, for a path that a variable happens to name: it never opens a wide folder.
  void show_folder(const Path& path);
  void show_links_to(const Path& path) { follow(path); }
  /// Shows `source` under another name.
  void show_at(const Path& source, const Path& path, Access access);
  /// Shows a program with the installation that it belongs to.
  void show_program(const Path& program);
  /// Shows a folder of the PATH, with what its programs link to.
  void show_search_folder(const Path& folder);

  [[nodiscard]] const std::vector<Mount>& mounts() const { return mounts_; }

 private:
  [[nodiscard]] Access access_at(const Path& real) const;
  [[nodiscard]] bool is_too_wide(const Path& real) const;
  /// Like fs::canonical, and adds each hidden link on the way. Empty when it leads nowhere.
  Path follow(const Path& path);
  void show_installation(const Path& folder);

  std::vector<Path> wide_;
  std::vector<Mount> mounts_;
};

}  // namespace afk
