#include "git/lfs.hpp"

#include "common/error.hpp"
#include "git/digest.hpp"
#include "git/inspect.hpp"

namespace afk {
namespace {

Path place_in(const Path& store, const std::string& id) { return store / id.substr(0, 2) / id.substr(2, 2) / id; }
Path vault_store(const Repository& repository) { return Path(repository.vault) / "lfs/objects"; }
Path outgoing(const Repository& repository) { return Path(repository.vault) / "lfs/outgoing"; }

bool uses_lfs(const Git& checkout, const std::string& commit) {
  return attribute_rules(checkout, commit).contains("filter=lfs");
}

Path store_of(const Git& checkout, const Repository& repository) {
  if (checkout.folder() == repository.root) return repository.lfs_store;
  return Path(checkout.run({"rev-parse", "--absolute-git-dir"})) / "lfs/objects";
}

}  // namespace

void stock_lfs(const Git& checkout, const std::string& commit, const Repository& repository) {
  if (repository.lfs_store.empty() || !uses_lfs(checkout, commit)) return;
  const auto store = store_of(checkout, repository);
  std::optional<Output> fetched;
  for (const auto& line : split(checkout.run({"lfs", "ls-files", "--long", commit}), "\n")) {
    const auto id = line.substr(0, line.find(' '));
    if (fs::exists(place_in(vault_store(repository), id))) continue;
    if (!fs::exists(place_in(store, id)) && !fetched) {
      fetched = checkout.attempt({"lfs", "fetch", "--include=", "--exclude=", "origin", commit});
    }
    if (!fs::exists(place_in(store, id))) {
      refuse("the Git LFS content of ", line.substr(id.size() + 3),
             " is missing and could not be downloaded. Run: git lfs fetch");
    }
    link_or_copy(place_in(store, id), place_in(vault_store(repository), id));
  }
}

void admit_lfs(const Path& folder, const Repository& repository) {
  std::error_code none;
  for (const auto& file : fs::directory_iterator(folder, none)) {
    const auto id = sha256_of_file(file.path());
    if (id != file.path().filename()) continue;
    link_or_copy(file.path(), place_in(vault_store(repository), id));
    link_or_copy(file.path(), outgoing(repository) / id);
  }
}

void export_lfs(const Repository& repository, const Variables& caller) {
  std::error_code none;
  if (fs::is_empty(outgoing(repository), none) || none) return;
  std::vector<Path> stores{repository.lfs_store};
  for (const auto& submodule : repository.submodules) {
    const auto inner = Git::in_checkout(Path(repository.root) / submodule.path, caller);
    if (uses_lfs(inner, submodule.commit)) stores.push_back(store_of(inner, repository));
  }
  for (const auto& file : fs::directory_iterator(outgoing(repository))) {
    for (const auto& store : stores) link_or_copy(file.path(), place_in(store, file.path().filename()));
    fs::remove(file.path());
  }
}

}  // namespace afk
