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

/// The commits from `head` down to `base`, newest first. Nothing when `base` is not under it.
std::optional<Strings> commits_above(const Vault& vault, const std::string& head, const std::string& base) {
  const auto floors = vault.bases();
  Strings above;
  bool found = false;
  vault.walk(head, [&](const std::string& commit) {
    found = found || commit == base;
    if (commit == base || floors.contains(commit)) return false;
    above.push_back(commit);
    return true;
  });
  return found ? std::optional(above) : std::nullopt;
}

ChangedFiles changed_files(const Trees& trees, const std::string& from, const std::string& to) {
  constexpr std::size_t most_paths = 2000;
  const auto changes = trees.diff(from, to).changes;
  ChangedFiles files{changes.size()};
  for (const auto& change : changes | std::views::take(most_paths)) files.paths.push_back(change.path);
  return files;
}

/// Of commits that are newest first, a line for each of the latest, oldest first.
Strings log_of(const Vault& vault, const Strings& commits) {
  Strings log;
  for (const auto& commit : commits | std::views::take(longest_log) | std::views::reverse)
    log.push_back(vault.describe(commit));
  return log;
}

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
  auto above = commits_above(vault, head, crop.base);
  const bool has_dropped_work =
      !above && !holds_the_work_of(Git::in_vault(repository.vault, caller), vault, head, crop.base);
  if (!above || (crop.keeps_start && crop.start != crop.base && !holds(*above, crop.start))) {
    // Otherwise the branch would not hold its blockers, and would merge as something else than what was gated.
    head = vault.commit(vault.tree_of(head), {crop.start},
                        "Keep the result of an attempt that rewrote earlier commits\n", repository.config);
    above = commits_above(vault, head, crop.base);
  }
  if (head != crop.start) vault.set_ref(crop.ref, head);

  const Trees trees(vault);
  Harvest result{.work = {head, vault.tree_of(head), changed_files(trees, crop.base, head)},
                 .has_dropped_work = has_dropped_work};
  result.files = crop.start == crop.base ? result.work.files : changed_files(trees, crop.start, head);
  const auto commits = above.value_or(Strings{});
  result.work.log = log_of(vault, commits);

  int kept = 0;
  for (const auto& tip : crop.asides) {
    const auto own = vault.has_commit(tip) ? commits_above(vault, tip, crop.base) : std::nullopt;
    if (!own || own->empty() || std::ranges::contains(commits, tip)) continue;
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
  Strings latest;
  for (auto commit = head; commit != base && latest.size() < longest_log;) {
    const auto parents = vault.parents_of(latest.emplace_back(commit));
    commit = parents.empty() || holds(parents, base) || !vault.has_commit(parents[0]) ? base : parents[0];
  }
  return {head, vault.tree_of(head), changed_files(Trees(vault), base, head), log_of(vault, latest), {.is_owed = true}};
}

}  // namespace afk
