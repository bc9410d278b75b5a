#include "worker/snapshot.hpp"

#include <fcntl.h>

#include <algorithm>
#include <set>

#include "common/error.hpp"
#include "worker/plain_work.hpp"

namespace afk {
namespace {

constexpr std::size_t most_side_tips = 16;

/// HEAD, its tree, the tips of branches, then stashes. Empty when the repository is past reading.
Strings read_tips(const CellGit& git) {
  // The glob matches the stash if there is one, and --not marks its line.
  const auto output =
      git.attempt({"rev-parse", "HEAD^{commit}", "HEAD^{tree}", "--branches", "--not", "--glob=refs/stas[h]"});
  auto tips = output.status == 0 ? split(output.out, "\n") : Strings{};
  if (std::erase_if(tips, [](const std::string& tip) { return tip.starts_with('^'); }) > 0) {
    std::ranges::move(split(git.attempt({"rev-list", "--walk-reflogs", "refs/stash", "--"}).out, "\n"),
                      std::back_inserter(tips));
  }
  return tips;
}

/// Most agents commit everything, which their own index can confirm without git. One that forges it loses only its
/// own edits: what is gated is the commit.
std::optional<Manifest> index_if_all_is_committed(const Slot& slot, const std::string& heads_tree) {
  // It is read outside the sandbox and its clocks.
  constexpr std::uintmax_t most_growth = std::uintmax_t{256} << 10U;
  auto manifest = Manifest::read(open_beneath(slot.tree(), ".git/index"), fs::file_size(slot.index()) + most_growth);
  return manifest && manifest->finds_exactly(heads_tree, slot.tree()) ? std::move(manifest) : std::nullopt;
}

/// Empty when `commit` has no submodule there, or the vault lacks it.
std::string recorded_commit(const CellGit& git, const std::string& commit, const std::string& path) {
  const auto id = cat(trim(git.attempt({"rev-parse", "--verify", "--quiet", cat(commit, ':', path)}).out));
  return !id.empty() && git.attempt({"cat-file", "-e", id + "^{commit}"}).status == 0 ? id : "";
}

Strings differing_paths(const CellGit& git, const std::string& from, const std::string& to) {
  return split(git.run({"diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to}), nul);
}

/// Whether the path is reached from `root` through no link, so that it is safe to touch from outside the sandbox.
bool is_really_under(const Path& path, const Path& root) {
  std::error_code missing;
  return is_within(path, root) && fs::canonical(path, missing) == path;
}

/// A repository inside the tree that is no submodule would be recorded as a bare pointer, and its files lost.
void dissolve_nested_repositories(const CellGit& git, const std::set<std::string>& submodules) {
  for (bool found = true; std::exchange(found, false);) {
    for (const auto& name : split(git.run({"ls-files", "-z", "--others", "--exclude-standard"}), nul)) {
      const auto path = name.substr(0, name.size() - 1);
      if (!name.ends_with('/') || submodules.contains(path) || !is_really_under(git.folder / path, git.folder))
        continue;
      found = found || fs::exists(fs::symlink_status(git.folder / path / ".git"));
      remove_tree(git.folder / path / ".git");
    }
  }
}

bool has_content(const Path& folder, const Path& root) {
  std::error_code unreadable;
  return is_really_under(folder, root) && fs::is_directory(folder, unreadable) && !fs::is_empty(folder, unreadable) &&
         !unreadable;
}

/// Git adds no file under a path at which the agent committed such a pointer.
void drop_pointers_to_nested_repositories(const CellGit& git, const std::set<std::string>& submodules) {
  for (const auto& entry : split(git.run({"ls-files", "--stage", "-z"}), nul)) {
    if (!entry.starts_with("160000 ")) continue;
    const auto path = entry.substr(entry.find('\t') + 1);
    if (!submodules.contains(path) && has_content(git.folder / path, git.folder))
      git.run({"update-index", "--force-remove", "--", path});
  }
}

std::set<std::string> declared_submodules(const CellGit& git) {
  std::set<std::string> paths;
  if (!fs::is_regular_file(fs::symlink_status(git.folder / ".gitmodules"))) return paths;
  const auto listed =
      git.attempt({"config", "-z", "--file", ".gitmodules", "--get-regexp", R"(^submodule\..*\.path$)"});
  for (const auto& entry : split(listed.out, nul)) paths.insert(entry.substr(entry.find('\n') + 1));
  return paths;
}

}  // namespace

void Snapshot::note_setup() {
  const auto git = with_own_index(slot_.tree());
  copy_index(slot_.index(), git.environment.at("GIT_INDEX_FILE"));
  if (git.attempt({"add", "--all"}).status == 0) tree_after_setup_ = git.run({"write-tree"});
}

Shipment Snapshot::take() {
  const auto plain = read_plain_work(job_);
  exact_index_ = plain.and_then([&](const auto& work) { return index_if_all_is_committed(slot_, work.tree); });
  if (exact_index_) {
    shipment_.head = plain->head;
    if (plain->pack.empty()) return std::move(shipment_);
    if (!write_all(next_pack().get(), plain->pack)) fail_with_errno("cannot write the pack");
    ship_lfs_objects(slot_.tree());
    return std::move(shipment_);
  }
  auto tips = ship(slot_.tree(), job_.commit);
  shipment_.head = tips.front();
  shipment_.asides.assign(tips.begin() + 1, tips.end());
  return std::move(shipment_);
}

CellGit Snapshot::with_own_index(const Path& folder) {
  auto git = CellGit::in(cell_, job_, folder);
  const auto index = slot_.scratch() / cat("index", ++indexes_);
  fs::permissions(slot_.scratch(), fs::perms::owner_all);
  remove_tree(index);
  remove_tree(index.string() + ".lock");
  git.environment["GIT_INDEX_FILE"] = index;
  git.insist_on(job_.repository, slot_.scratch());
  return git;
}

Strings Snapshot::ship(const Path& folder, const std::string& start) {  // NOLINT(misc-no-recursion): submodules nest
  const bool is_outermost = folder == slot_.tree();
  const auto git = with_own_index(folder);
  auto tips = read_tips(git);
  if (tips.empty() && start.empty()) return {};
  if (tips.empty()) tips = restore_head(git, start);
  ship_submodules(git, start);

  const auto committed_head = tips[0];
  const auto head = commit_leftovers(git, committed_head, tips[1]);
  // The repository around a submodule records its HEAD.
  if (!is_outermost && head != committed_head) git.run({"update-ref", "--no-deref", "HEAD", head});

  Strings shipped{head};
  for (auto tip = tips.begin() + 2; tip != tips.end() && is_outermost; ++tip) {
    const bool is_news = *tip != committed_head && *tip != start && !std::ranges::contains(shipped, *tip);
    if (is_news && shipped.size() <= most_side_tips) shipped.push_back(*tip);
  }
  if (shipped == Strings{start}) return shipped;
  git.run({"pack-objects", "--revs", "--local", "--stdout", "--quiet", "--threads=1"},
          cat(join(shipped, "\n"), '\n', start.empty() ? "" : cat('^', start, '\n')), next_pack().get());
  ship_lfs_objects(folder);
  return shipped;
}

Fd Snapshot::next_pack() {
  const auto& name = shipment_.packs.emplace_back(cat("work", shipment_.packs.size(), ".pack"));
  return open_file(Path(job_.folder) / name, O_WRONLY | O_CREAT | O_TRUNC);
}

Strings Snapshot::restore_head(const CellGit& git, const std::string& start) const {
  // On a branch with no commit yet, the other branches are still worth keeping.
  std::ignore = git.attempt({"update-ref", "--no-deref", "HEAD", start});
  if (auto tips = read_tips(git); !tips.empty()) return tips;
  fs::permissions(git.folder, fs::perms::owner_all, fs::perm_options::add);
  remove_tree(git.folder / ".git");
  write_git_directory(git.folder, job_.repository, start, "");
  auto tips = read_tips(git);
  if (tips.empty()) fail("the worktree's repository cannot be read");
  return tips;
}

std::string Snapshot::commit_leftovers(const CellGit& git, const std::string& head, const std::string& heads_tree) {
  if (git.folder == slot_.tree()) {
    if (index_if_all_is_committed(slot_, heads_tree)) return head;
    copy_index(slot_.index(), git.environment.at("GIT_INDEX_FILE"));
  }
  // What else is there may all be ignored.
  const auto quick = git.attempt({"add", "--all"});
  const bool is_locked_out = quick.err.contains("Permission denied");
  const bool is_plain = quick.status == 0 && !is_locked_out && !quick.err.contains("embedded git repository");
  if (is_plain && git.run({"write-tree"}) == heads_tree) return head;
  // Git only warns about a folder that it cannot read, and leaves its files out.
  if (is_locked_out)
    cell_.run({.argv = {"chmod", "-R", "u+rX", "."}, .environment = git.environment, .folder = git.folder}, false);
  const auto tree = stage_everything(git, head);
  if (tree == heads_tree) return head;
  return git.run({"commit-tree", "--no-gpg-sign", "-p", head, tree}, job_.agent->commit_message);
}

std::string Snapshot::stage_everything(const CellGit& git, const std::string& head) {
  const bool is_outermost = git.folder == slot_.tree();
  if (is_outermost) copy_index(slot_.index(), git.environment.at("GIT_INDEX_FILE"));
  const auto submodules = declared_submodules(git);
  if (is_outermost) dissolve_nested_repositories(git, submodules);
  // From HEAD, so that ignored files which the agent committed on purpose stay.
  git.run({"read-tree", "--reset", head});
  if (is_outermost) drop_pointers_to_nested_repositories(git, submodules);
  git.run({"add", "--all"});
  auto tree = git.run({"write-tree"});
  if (!is_outermost || tree_after_setup_.empty()) return tree;

  auto by_setup = differing_paths(git, job_.commit, tree_after_setup_);
  const auto by_agent = differing_paths(git, tree_after_setup_, tree);
  const std::set<std::string> touched(std::from_range, by_agent);
  std::erase_if(by_setup, [&](const std::string& path) { return touched.contains(path); });
  if (by_setup.empty()) return tree;
  git.run({"reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", head}, join(by_setup, nul));
  return git.run({"write-tree"});
}

// NOLINTNEXTLINE(misc-no-recursion): submodules nest
void Snapshot::ship_submodules(const CellGit& git, const std::string& start) {
  for (const auto& path : declared_submodules(git)) {
    const auto folder = git.folder / path;
    if (!has_content(folder, git.folder)) continue;
    const auto tips = ship(folder, start.empty() ? "" : recorded_commit(git, start, path));
    if (!tips.empty()) shipment_.submodule_heads.push_back(tips.front());
  }
}

void Snapshot::ship_lfs_objects(const Path& folder) const {
  const auto store = folder / ".git/lfs/objects";
  if (job_.repository.lfs_store.empty() || !is_really_under(store, folder)) return;
  const auto shipped = Path(job_.folder) / attempt_file::lfs;
  for (const auto& entry : fs::recursive_directory_iterator(store)) {
    const auto in_vault = Path(job_.repository.vault) / "lfs/objects" / entry.path().lexically_relative(store);
    if (!fs::is_regular_file(entry.symlink_status()) || fs::exists(in_vault)) continue;
    // A copy, because the set-up's processes could still write to the original after it was checked.
    fs::create_directories(shipped);
    fs::copy_file(entry.path(), shipped / entry.path().filename(), fs::copy_options::overwrite_existing);
  }
}

}  // namespace afk
