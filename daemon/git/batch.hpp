#pragma once

#include <optional>
#include <string>

#include "git/git.hpp"
#include "git/vault.hpp"

struct git_odb_backend;

namespace afk {

/// Merges whose objects are made in memory and reach the vault together, for one wait on the disk instead of several
/// each.
class MergeBatch {
 public:
  MergeBatch(const Repository& repository, const Variables& caller);

  /// The merge commit. Nothing when both sides changed the same file, or one removed a folder in which the other
  /// worked: only git can say what comes of that. `base` must be their one merge base.
  std::optional<std::string> merge_apart(const std::string& base, const Strings& sides, const std::string& message);
  /// Until this, nobody else can read the commits.
  void save();

 private:
  const Repository& repository_;
  Git git_;
  Vault vault_;
  /// Owned by the vault.
  git_odb_backend* memory_ = nullptr;
  Strings unsaved_;
  std::size_t unsaved_entries_ = 0;
};

}  // namespace afk
