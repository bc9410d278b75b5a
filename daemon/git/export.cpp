#include "git/export.hpp"

#include <algorithm>
#include <set>

#include "common/error.hpp"
#include "git/lfs.hpp"
#include "git/vault.hpp"

namespace afk {
namespace {

struct Existing {
  std::string commit;
  bool is_checked_out = false;
};

std::map<std::string, Existing> list_branches(const Git& checkout, const std::set<std::string>& prefixes) {
  Strings arguments{"for-each-ref",
                    "--format=%(refname:lstrip=2) %(objectname) %(if)%(worktreepath)%(then)in-use%(end)"};
  for (const auto& prefix : prefixes) arguments.push_back("refs/heads/" + prefix);
  std::map<std::string, Existing> branches;
  for (const auto& line : split(checkout.run(arguments), "\n")) {
    const auto words = split(line, " ");
    branches[words.at(0)] = {words.at(1), words.size() > 2};
  }
  return branches;
}

/// Commits that the checkout has, and that these branches stand on. Without them, each link of a chain would bring a
/// copy of all before it.
Strings floors_under(const std::vector<Branch*>& branches, const Variables& written, const Repository& repository,
                     const Git& checkout) {
  const Vault vault(repository.vault);
  auto seen = vault.bases();
  std::string names;
  for (const auto* branch : branches) {
    vault.walk(branch->wanted, [&](const std::string& commit) {
      if (!seen.insert(commit).second) return false;
      const auto found = written.find(commit);
      if (found != written.end() && found->second != branch->name) names += cat("refs/heads/", found->second, '\n');
      return found == written.end();
    });
  }
  // They may have been moved, or deleted and collected.
  auto floors =
      names.empty() ? Strings{} : split(checkout.run({"cat-file", "--batch-check=%(objectname)"}, names), "\n");
  std::erase_if(floors, [&](const std::string& commit) { return !vault.has_commit(commit); });
  floors.push_back(repository.base);
  return floors;
}

/// `floors` are commits that the checkout has. Changes the name of each branch that had to take another.
void write_beside(const std::map<std::string, Existing>& existing, const Git& vault, const Git& checkout,
                  const Strings& floors, const std::vector<Branch*>& branches) {
  std::string revisions;
  for (const auto& floor : floors) revisions += cat('^', floor, '\n');
  std::string instructions;
  for (auto* branch : branches) {
    const auto is_ours_to_move = [&](const Existing& found) {
      return found.commit == branch->exported && !found.is_checked_out;
    };
    auto found = existing.find(branch->name);
    while (found != existing.end() && found->second.commit != branch->wanted && !is_ours_to_move(found->second)) {
      found = existing.find(branch->name += ".new");
    }
    if (found == existing.end()) {
      instructions += cat("create refs/heads/", branch->name, ' ', branch->wanted, '\n');
    } else if (found->second.commit != branch->wanted) {
      instructions += cat("update refs/heads/", branch->name, ' ', branch->wanted, ' ', branch->exported, '\n');
      revisions += cat('^', branch->exported, '\n');
    }
    revisions += branch->wanted + '\n';
  }
  if (instructions.empty()) return;
  vault.send(checkout, revisions, vault.folder());
  checkout.run({"update-ref", "-m", "afkd", "--no-deref", "--stdin"}, instructions);
}

void write_branches(const Git& vault, const Git& checkout, const Strings& floors,
                    const std::vector<Branch*>& branches) {
  // Listing reads every branch of the session, and git refuses to create one that is there.
  const bool are_new = std::ranges::all_of(branches, &std::string::empty, &Branch::exported);
  if (are_new && capture([&] { write_beside({}, vault, checkout, floors, branches); })) return;
  std::set<std::string> folders;
  for (const auto* branch : branches) folders.emplace(folder_of(branch->name));
  write_beside(list_branches(checkout, folders), vault, checkout, floors, branches);
}

/// The commit that `commit` records for a submodule, through any submodules around it.
std::optional<std::string> submodule_commit(const Vault& vault, const Repository& repository, std::string commit,
                                            const std::string& path) {
  std::size_t entered = 0;
  for (const auto& step : repository.submodules) {
    if (!is_within(path, step.path)) continue;
    const auto inner = vault.id_at(commit, step.path.substr(entered));
    if (!inner || !vault.has_commit(*inner)) return std::nullopt;
    commit = *inner;
    entered = step.path.size() + 1;
  }
  return commit;
}

/// A branch that records a new commit of a submodule is of no use unless that submodule has the commit.
void export_submodule(const Repository& repository, const Variables& caller, const Submodule& submodule,
                      const std::vector<BranchUpdate>& updates) {
  const Vault vault(repository.vault);
  std::vector<Branch> branches;
  for (const auto& [task, position, outer] : updates) {
    const auto wanted = submodule_commit(vault, repository, outer.wanted, submodule.path);
    if (!wanted || *wanted == submodule.commit) continue;
    const auto before =
        outer.exported.empty() ? std::nullopt : submodule_commit(vault, repository, outer.exported, submodule.path);
    branches.push_back({outer.name, *wanted, before.value_or("")});
  }
  if (branches.empty()) return;
  std::vector<Branch*> pointers;
  pointers.reserve(branches.size());
  for (auto& branch : branches) pointers.push_back(&branch);
  write_branches(Git::in_vault(repository.vault, caller),
                 Git::in_checkout(Path(repository.root) / submodule.path, caller), {submodule.commit}, pointers);
}

}  // namespace

std::vector<BranchUpdate> export_branches(const Repository& repository, const Variables& caller,
                                          std::vector<BranchUpdate> updates, Variables& written) {
  export_lfs(repository, caller);
  for (const auto& submodule : repository.submodules) export_submodule(repository, caller, submodule, updates);
  std::vector<Branch*> branches;
  branches.reserve(updates.size());
  for (auto& update : updates) branches.push_back(&update.branch);
  const auto checkout = Git::in_checkout(repository.root, caller);
  write_branches(Git::in_vault(repository.vault, caller), checkout,
                 floors_under(branches, written, repository, checkout), branches);
  for (const auto* branch : branches) written[branch->wanted] = branch->name;
  return updates;
}

Variables branches_under(const Git& checkout, const std::string& prefix) {
  Variables commits;
  for (const auto& [name, branch] : list_branches(checkout, {prefix})) commits[name] = branch.commit;
  return commits;
}

}  // namespace afk
