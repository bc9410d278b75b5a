#include "git/harvest.hpp"

#include <fcntl.h>

#include <algorithm>
#include <ranges>

#include "git/git.hpp"
#include "git/lfs.hpp"
#include "git/trees.hpp"
#include "git/vault.hpp"

namespace afk {
namespace {

constexpr std::size_t longest_log = 30;

ChangedFiles changed_files(const Trees& trees, const std::string& from, const std::string& to) {
  constexpr std::size_t most_paths = 2000;
  const auto changes = trees.diff(from, to).changes;
  ChangedFiles files{changes.size()};
  for (const auto& change : changes | std::views::take(most_paths)) files.paths.push_back(change.path);
  return files;
}

/// Looks no further down than a task's base, or any session's.
class Ancestry {
 public:
  Ancestry(const Vault& vault, const std::string& base) : vault_(vault), base_(base), floors_(vault.bases()) {
    floors_.insert(base);
  }

  /// Whether `commit` is `head` or under it.
  [[nodiscard]] bool reaches(const std::string& head, const std::string& commit) const {
    bool found = false;
    vault_.walk(head, [&](const std::string& passed) {
      found = found || passed == commit;
      return !found && !floors_.contains(passed);
    });
    return found;
  }

  /// `head` descends from the base.
  [[nodiscard]] Work work_at(const std::string& head) const {
    Work work{head, vault_.tree_of(head), changed_files(Trees(vault_), base_, head)};
    vault_.walk(head, [&](const std::string& commit) {
      if (floors_.contains(commit) || work.log.size() == longest_log) return false;
      work.log.push_back(vault_.describe(commit));
      return true;
    });
    std::ranges::reverse(work.log);
    return work;
  }

 private:
  const Vault& vault_;
  const std::string& base_;
  std::set<std::string> floors_;
};

/// Whether `head`, which does not descend from `base`, still has all that `base` brought, as after an amend.
bool holds_the_work_of(const Git& git, const Vault& vault, const std::string& head, const std::string& base) {
  return git.ask({"merge-tree", "--write-tree", "--no-messages", "--allow-unrelated-histories", base, head}) ==
         vault.tree_of(head);
}

}  // namespace

ChangedFiles files_between(const Repository& repository, const std::string& from, const std::string& to) {
  return changed_files(Trees(repository.vault), from, to);
}

Harvest harvest(const Repository& repository, const Variables& caller, const Crop& crop) {
  for (const auto& pack : crop.packs) {
    if (fs::exists(pack)) Git::in_vault(repository.vault, caller).receive(open_file(pack, O_RDONLY), true);
  }
  admit_lfs(crop.lfs_folder, repository);

  Vault vault(repository.vault);
  if (!vault.has_commit(crop.head)) fail("the attempt's commit did not arrive");
  auto head = crop.head;
  const Ancestry ancestry(vault, crop.base);
  const bool is_on_start = ancestry.reaches(head, crop.start);
  const bool is_on_base = is_on_start || ancestry.reaches(head, crop.base);
  const bool has_dropped_work =
      !is_on_base && !holds_the_work_of(Git::in_vault(repository.vault, caller), vault, head, crop.base);
  if (!is_on_base || (crop.keeps_start && !is_on_start)) {
    // Otherwise the branch would not hold its blockers, and would merge as something else than what was gated.
    head = vault.commit(vault.tree_of(head), {crop.start},
                        "Keep the result of an attempt that rewrote earlier commits\n", repository.config);
  }
  if (head != crop.start) vault.set_ref(crop.ref, head);

  Harvest result{.work = ancestry.work_at(head), .has_dropped_work = has_dropped_work};
  result.files = crop.start == crop.base ? result.work.files : changed_files(Trees(vault), crop.start, head);

  int kept = 0;
  for (const auto& tip : crop.asides) {
    if (!ancestry.reaches(tip, crop.base) || ancestry.reaches(head, tip)) continue;
    vault.set_ref(cat(crop.ref, "-beside-", ++kept), tip);
    result.asides.push_back(tip);
  }
  for (const auto& tip : crop.submodule_heads) {
    if (vault.has_commit(tip) && !vault.bases().contains(tip)) vault.set_ref(cat(crop.ref, "-beside-", ++kept), tip);
  }
  for (const auto& pack : crop.packs) fs::remove(pack);
  remove_tree(crop.lfs_folder);
  return result;
}

Work keep_uninspected(const Repository& repository, const std::string& base, const std::string& head,
                      const std::string& ref) {
  Vault vault(repository.vault);
  vault.set_ref(ref, head);
  auto work = Ancestry(vault, base).work_at(head);
  work.inspection.is_owed = true;
  return work;
}

}  // namespace afk
