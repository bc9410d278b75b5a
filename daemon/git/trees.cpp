#include "git/trees.hpp"

#include <array>
#include <map>

#include "git/libgit.hpp"

namespace afk {

using namespace libgit;

namespace {

bool is_folder(const git_tree_entry* entry) {
  return entry != nullptr && git_tree_entry_type(entry) == GIT_OBJECT_TREE;
}

Blob blob_of(const git_tree_entry* entry) {
  return {text_of(git_tree_entry_id(entry)), git_tree_entry_filemode(entry)};
}

/// Unlike libgit2's own diff, it does not look into folders that are equal. Either tree may be null.
void compare(git_repository* repository, const git_oid* from, const git_oid* to, const std::string& prefix,
             std::vector<FileChange>& changes) {
  if (prefix.size() > PATH_MAX) fail("a path is longer than ", PATH_MAX, " bytes");
  std::map<std::string_view, std::array<const git_tree_entry*, 2>> entries;
  std::vector<Owned<git_tree>> trees;
  for (const auto side : {0UL, 1UL}) {
    if ((side == 0 ? from : to) == nullptr) continue;
    const auto* tree = trees.emplace_back(find_tree(repository, side == 0 ? from : to)).get();
    for (std::size_t i = 0; i < git_tree_entrycount(tree); ++i) {
      const auto* entry = git_tree_entry_byindex(tree, i);
      entries[git_tree_entry_name(entry)].at(side) = entry;
    }
  }
  const auto file = [](const git_tree_entry* entry) {
    return entry == nullptr || is_folder(entry) ? Blob{} : blob_of(entry);
  };
  const auto folder_id = [](const git_tree_entry* entry) {
    return is_folder(entry) ? git_tree_entry_id(entry) : nullptr;
  };
  for (const auto& [name, sides] : entries) {
    const auto [before, after] = sides;
    if (before != nullptr && after != nullptr &&
        git_oid_equal(git_tree_entry_id(before), git_tree_entry_id(after)) != 0 &&
        git_tree_entry_filemode(before) == git_tree_entry_filemode(after)) {
      continue;
    }
    if (file(before) || file(after)) changes.push_back({cat(prefix, name), file(before), file(after)});
    if (is_folder(before) || is_folder(after))
      compare(repository, folder_id(before), folder_id(after), cat(prefix, name, '/'), changes);
  }
}

std::vector<Hunk> compare_texts(const std::string& before, const std::string& after) {
  git_diff_options options;
  check(git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION));
  options.context_lines = 0;
  options.flags = GIT_DIFF_FORCE_TEXT;
  const auto patch = acquire(git_patch_from_buffers, git_patch_free, before.data(), before.size(), nullptr,
                             after.data(), after.size(), nullptr, &options);
  std::vector<Hunk> hunks;
  for (std::size_t i = 0; i < git_patch_num_hunks(patch.get()); ++i) {
    const git_diff_hunk* hunk = nullptr;
    check(git_patch_get_hunk(&hunk, nullptr, patch.get(), i));
    // git numbers lines from 1, and an empty side by the line before it.
    const auto start = [](int line, int count) { return static_cast<std::size_t>(count == 0 ? line : line - 1); };
    hunks.push_back({start(hunk->old_start, hunk->old_lines), static_cast<std::size_t>(hunk->old_lines),
                     start(hunk->new_start, hunk->new_lines), static_cast<std::size_t>(hunk->new_lines)});
  }
  return hunks;
}

/// `edits` are by their path under this tree, which may be null. Nothing when it ends up empty.
std::optional<git_oid> rewrite(git_repository* repository, const git_tree* tree,
                               const std::map<std::string, const Edit*>& edits) {
  const auto builder = acquire(git_treebuilder_new, git_treebuilder_free, repository, tree);
  const auto put = [&](const std::string& name, const std::optional<git_oid>& id, std::uint32_t mode) {
    if (id)
      return check(
          git_treebuilder_insert(nullptr, builder.get(), name.c_str(), &*id, static_cast<git_filemode_t>(mode)));
    // Only what is of the same kind goes: a file may have taken a folder's name.
    const auto* entry = git_treebuilder_get(builder.get(), name.c_str());
    if (entry != nullptr && is_folder(entry) == (mode == GIT_FILEMODE_TREE))
      check(git_treebuilder_remove(builder.get(), name.c_str()));
  };
  std::map<std::string, std::map<std::string, const Edit*>> below;
  for (const auto& [path, edit] : edits) {
    if (const auto slash = path.find('/'); slash != std::string::npos) {
      below[path.substr(0, slash)][path.substr(slash + 1)] = edit;
      continue;
    }
    auto id = edit->blob ? std::optional(parse_id(edit->blob.id)) : std::nullopt;
    if (edit->text)
      check(git_blob_create_from_buffer(&id.emplace(), repository, edit->text->data(), edit->text->size()));
    put(path, id, edit->blob.mode);
  }
  for (const auto& [name, inner] : below) {
    const auto* entry = git_treebuilder_get(builder.get(), name.c_str());
    const auto folder =
        is_folder(entry) ? find_tree(repository, git_tree_entry_id(entry)) : Owned<git_tree>(nullptr, git_tree_free);
    put(name, rewrite(repository, folder.get(), inner), GIT_FILEMODE_TREE);
  }
  if (git_treebuilder_entrycount(builder.get()) == 0) return std::nullopt;
  git_oid id{};
  check(git_treebuilder_write(&id, builder.get()));
  return id;
}

}  // namespace

Trees::Trees(const Path& vault) : repository_(open_or_create(vault)) {}

Diff Trees::diff(const std::string& from_commit, const std::string& to_commit) const {
  auto* repository = repository_.get();
  const std::shared_ptr<git_tree> base = tree_of_commit(repository, from_commit);
  Diff diff{.text_of =
                [repository](const Blob& blob) {
                  if (!blob.is_plain_file()) return std::string();
                  const auto id = parse_id(blob.id);
                  const auto found = acquire(git_blob_lookup, git_blob_free, repository, &id);
                  return std::string(static_cast<const char*>(git_blob_rawcontent(found.get())),
                                     git_blob_rawsize(found.get()));
                },
            .in_base =
                [base](const std::string& path) {
                  git_tree_entry* found = nullptr;
                  if (git_tree_entry_bypath(&found, base.get(), path.c_str()) != 0) return Blob{};
                  return blob_of(Owned<git_tree_entry>(found, git_tree_entry_free).get());
                },
            .compare = compare_texts};
  compare(repository, git_tree_id(base.get()), git_tree_id(tree_of_commit(repository, to_commit).get()), "",
          diff.changes);
  return diff;
}

std::string Trees::edit(const std::string& commit, const std::vector<Edit>& edits) {
  std::map<std::string, const Edit*> by_path;
  for (const auto& edit : edits) by_path[edit.path] = &edit;
  auto id = rewrite(repository_.get(), tree_of_commit(repository_.get(), commit).get(), by_path);
  if (!id)
    check(git_treebuilder_write(&id.emplace(),
                                acquire(git_treebuilder_new, git_treebuilder_free, repository_.get(), nullptr).get()));
  return text_of(&*id);
}

}  // namespace afk
