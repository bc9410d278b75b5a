#pragma once

#include "worker/bin.hpp"
#include "worker/cell.hpp"
#include "worker/job.hpp"
#include "worker/scrub.hpp"
#include "worker/slot.hpp"

namespace afk {

/// The git program in one repository of a worktree, run inside the cell.
struct CellGit {
  Cell& cell;
  Path folder;
  Variables environment;
  bool interruptible = false;

  static CellGit in(Cell& cell, const Job& job, const Path& folder);
  /// Applies the user's settings and ignore rules, and the vault's objects, whatever became of the git directory.
  void insist_on(const Repository& repository, const Path& scratch);
  [[nodiscard]] Output attempt(const Strings& arguments, std::string input = "", int output_fd = -1) const;
  /// Its standard output, without the last line feed. Throws when it fails.
  std::string run(const Strings& arguments, std::string input = "", int output_fd = -1) const;  // NOLINT(*-nodiscard)
};

/// Leaves in the slot's tree only untouched files of its last checkout. To be called while nothing runs there.
Remains scrub_worktree(const Job& job, Bin& bin);
/// Gives a scrubbed tree a new git directory at the job's commit, with the index of its last checkout.
void renew_git_directory(const Job& job, Remains left);
/// Makes the tree the job's commit.
void check_out(const Job& job, Cell& cell, Remains left);
/// Its submodules and seed files, which no scrub spares.
void add_untracked(const Job& job, Cell& cell);

/// Replaces the git directory with one that borrows the vault's objects. With no branch, its HEAD is detached.
void write_git_directory(const Path& folder, const Repository& repository, const std::string& commit,
                         const std::string& branch);
/// Keeps the time of writing, by which git judges which entries it can trust. Replaces whatever is at `to`.
void copy_index(const Path& from, const Path& to);
/// Text for a git settings file.
std::string git_settings(const Variables& settings);

}  // namespace afk
