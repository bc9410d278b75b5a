#include "git/batch.hpp"

#include <git2/sys/mempack.h>

#include <array>
#include <climits>

#include "git/libgit.hpp"

namespace afk {
namespace {

using namespace libgit;

// Some megabytes of trees.
constexpr std::size_t most_unsaved_entries = 100'000;
constexpr int before_the_disk = 1000;

bool is_same_entry(const git_tree_entry* one, const git_tree_entry* other) {
  if (one == nullptr || other == nullptr) return one == other;
  return git_oid_equal(git_tree_entry_id(one), git_tree_entry_id(other)) != 0 &&
         git_tree_entry_filemode(one) == git_tree_entry_filemode(other);
}

/// Carries what one side changed over to the other, looking only into folders that both changed.
struct TreeMerge {
  git_repository* repository;
  Strings written;
  std::size_t entries = 0;

  /// `base` may be null.
  // NOLINTNEXTLINE(misc-no-recursion): bounded by `depth`
  std::optional<git_oid> merge(const git_tree* base, const git_tree* ours, const git_tree* theirs, int depth = 0) {
    if (depth > PATH_MAX / 2) return std::nullopt;
    const auto builder = acquire(git_treebuilder_new, git_treebuilder_free, repository, ours);
    for (const auto* listed : {theirs, base}) {
      for (std::size_t i = 0; listed != nullptr && i < git_tree_entrycount(listed); ++i) {
        const auto* name = git_tree_entry_name(git_tree_entry_byindex(listed, i));
        const auto* old = base == nullptr ? nullptr : git_tree_entry_byname(base, name);
        const auto* incoming = git_tree_entry_byname(theirs, name);
        if (is_same_entry(old, incoming) || (listed != theirs && incoming != nullptr)) continue;
        if (!carry(builder.get(), name, {old, git_tree_entry_byname(ours, name), incoming}, depth)) return std::nullopt;
      }
    }
    if (git_treebuilder_entrycount(builder.get()) == 0) return std::nullopt;
    entries += git_treebuilder_entrycount(builder.get());
    git_oid id{};
    check(git_treebuilder_write(&id, builder.get()));
    written.push_back(text_of(&id));
    return id;
  }

  // NOLINTNEXTLINE(misc-no-recursion): bounded by `depth`
  bool carry(git_treebuilder* builder, const char* name, const std::array<const git_tree_entry*, 3>& sides, int depth) {
    const auto [old, own, incoming] = sides;
    if (is_same_entry(old, own)) {
      return (incoming == nullptr ? git_treebuilder_remove(builder, name)
                                  : git_treebuilder_insert(nullptr, builder, name, git_tree_entry_id(incoming),
                                                           git_tree_entry_filemode(incoming))) == 0;
    }
    const auto open = [&](const git_tree_entry* entry) {
      return entry != nullptr && git_tree_entry_type(entry) == GIT_OBJECT_TREE
                 ? find_tree(repository, git_tree_entry_id(entry))
                 : Owned<git_tree>(nullptr, git_tree_free);
    };
    const std::array folders{open(old), open(own), open(incoming)};
    if ((old != nullptr && !folders[0]) || !folders[1] || !folders[2]) return false;
    const auto id = merge(folders[0].get(), folders[1].get(), folders[2].get(), depth + 1);
    return id && git_treebuilder_insert(nullptr, builder, name, &*id, GIT_FILEMODE_TREE) == 0;
  }
};

}  // namespace

MergeBatch::MergeBatch(const Repository& repository, const Variables& caller)
    : repository_(repository), git_(Git::in_vault(repository.vault, caller)), vault_(repository.vault) {
  const auto objects = acquire(git_repository_odb, git_odb_free, vault_.repository_.get());
  check(git_mempack_new(&memory_));
  check(git_odb_add_backend(objects.get(), memory_, before_the_disk));
}

std::optional<std::string> MergeBatch::merge_apart(const std::string& base, const Strings& sides,
                                                   const std::string& message) {
  auto* repository = vault_.repository_.get();
  TreeMerge trees{repository};
  const auto tree = trees.merge(tree_of_commit(repository, base).get(), tree_of_commit(repository, sides.at(0)).get(),
                                tree_of_commit(repository, sides.at(1)).get());
  // Also those of a merge that was given up: a later one would find them in memory, and not write them again.
  unsaved_.append_range(trees.written);
  unsaved_entries_ += trees.entries;
  if (!tree) return std::nullopt;
  auto commit = unsaved_.emplace_back(vault_.commit(text_of(&*tree), sides, message, repository_.config));
  if (unsaved_entries_ > most_unsaved_entries) save();
  return commit;
}

void MergeBatch::save() {
  if (unsaved_.empty()) return;
  const auto packer = acquire(git_packbuilder_new, git_packbuilder_free, vault_.repository_.get());
  for (const auto& object : std::exchange(unsaved_, {})) {
    const auto id = parse_id(object);
    check(git_packbuilder_insert(packer.get(), &id, nullptr));
  }
  git_buf pack{};
  const Owned<git_buf> dispose_afterwards(&pack, git_buf_dispose);
  check(git_packbuilder_write_buf(&pack, packer.get()));
  git_.receive(file_holding({pack.ptr, pack.size}), false);
  check(git_mempack_reset(memory_));
  unsaved_entries_ = 0;
}

}  // namespace afk
