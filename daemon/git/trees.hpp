#pragma once

#include <memory>

#include "common/file.hpp"
#include "git/vault.hpp"
#include "model/diff.hpp"

struct git_repository;

namespace afk {

/// Reads and rewrites trees in the vault, with no checkout. One object serves one thread, and outlives its diffs.
class Trees {
 public:
  explicit Trees(const Path& vault);
  /// Shares what the vault has already read.
  explicit Trees(const Vault& vault) : repository_(vault.repository_) {}

  [[nodiscard]] Diff diff(const std::string& from_commit, const std::string& to_commit) const;
  /// The commit's tree with the edits made.
  std::string edit(const std::string& commit, const std::vector<Edit>& edits);

 private:
  std::shared_ptr<git_repository> repository_;
};

}  // namespace afk
