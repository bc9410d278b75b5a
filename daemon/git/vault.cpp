#include "git/vault.hpp"

#include <git2.h>

#include <map>
#include <mutex>

#include "common/error.hpp"
#include "model/state.hpp"

namespace afk {
namespace {

constexpr std::size_t most_paths = 2000;
constexpr std::string_view base_refs = "refs/afk/bases/";

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

void check(int code) {
  if (code >= 0) return;
  const auto* error = git_error_last();
  fail("the vault: ", error != nullptr ? error->message : "unknown error");
}

/// Calls a libgit2 function whose first argument receives an object, and owns that object.
template <class T, class... Parameters, class... Arguments>
Owned<T> acquire(int (*make)(T**, Parameters...), void (*release)(T*), Arguments... arguments) {
  T* made = nullptr;
  check(make(&made, arguments...));
  return {made, release};
}

git_oid parse_id(const std::string& text) {
  git_oid id{};
  if (text.size() != GIT_OID_HEXSZ) fail("not a commit id: ", one_line(text, 60));
  check(git_oid_fromstr(&id, text.c_str()));
  return id;
}

std::string text_of(const git_oid* id) { return git_oid_tostr_s(id); }

Owned<git_commit> find_commit(git_repository* repository, const std::string& text) {
  const auto id = parse_id(text);
  return acquire(git_commit_lookup, git_commit_free, repository, &id);
}

Owned<git_tree> find_tree(git_repository* repository, const git_oid* id) {
  return acquire(git_tree_lookup, git_tree_free, repository, id);
}

Owned<git_repository> open_or_create(const Path& path) {
  static std::once_flag once;
  std::call_once(once, [] {
    git_libgit2_init();
    for (const auto level : {GIT_CONFIG_LEVEL_SYSTEM, GIT_CONFIG_LEVEL_XDG, GIT_CONFIG_LEVEL_GLOBAL}) {
      git_libgit2_opts(GIT_OPT_SET_SEARCH_PATH, level, "");
    }
    git_libgit2_opts(GIT_OPT_ENABLE_FSYNC_GITDIR, 1);
  });
  if (fs::exists(path / "HEAD")) return acquire(git_repository_open_bare, git_repository_free, path.c_str());
  fs::create_directories(path);
  return acquire(git_repository_init, git_repository_free, path.c_str(), 1U);
}

/// Unlike libgit2's own diff, it does not look into folders that are equal. Either tree may be null.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the paths that git could check out
void compare(git_repository* repository, const git_oid* from, const git_oid* to, const std::string& prefix,
             ChangedFiles& changed) {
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
  const auto is_folder = [](const git_tree_entry* entry) {
    return entry != nullptr && git_tree_entry_type(entry) == GIT_OBJECT_TREE;
  };
  const auto is_file = [&](const git_tree_entry* entry) { return entry != nullptr && !is_folder(entry); };
  const auto folder_id = [&](const git_tree_entry* entry) {
    return is_folder(entry) ? git_tree_entry_id(entry) : nullptr;
  };
  for (const auto& [name, sides] : entries) {
    const auto [before, after] = sides;
    if (before != nullptr && after != nullptr &&
        git_oid_equal(git_tree_entry_id(before), git_tree_entry_id(after)) != 0 &&
        git_tree_entry_filemode(before) == git_tree_entry_filemode(after)) {
      continue;
    }
    if ((is_file(before) || is_file(after)) && ++changed.count <= most_paths)
      changed.paths.push_back(cat(prefix, name));
    if (is_folder(before) || is_folder(after))
      compare(repository, folder_id(before), folder_id(after), cat(prefix, name, '/'), changed);
  }
}

}  // namespace

Vault::Vault(const Path& path) : repository_(open_or_create(path)) {}

bool Vault::has_commit(const std::string& id) const {
  return capture([&] { find_commit(repository_.get(), id); }).has_value();
}

std::string Vault::tree_of(const std::string& commit) const {
  return text_of(git_commit_tree_id(find_commit(repository_.get(), commit).get()));
}

Strings Vault::parents_of(const std::string& commit) const {
  const auto found = find_commit(repository_.get(), commit);
  Strings parents;
  for (unsigned i = 0; i < git_commit_parentcount(found.get()); ++i)
    parents.push_back(text_of(git_commit_parent_id(found.get(), i)));
  return parents;
}

std::string Vault::describe(const std::string& commit) const {
  const auto found = find_commit(repository_.get(), commit);
  return cat(short_commit(commit), ' ', one_line(first_line(git_commit_message(found.get())), 120));
}

std::optional<std::string> Vault::id_at(const std::string& commit, const std::string& path) const {
  const auto tree = find_tree(repository_.get(), git_commit_tree_id(find_commit(repository_.get(), commit).get()));
  const auto entry =
      capture([&] { return acquire(git_tree_entry_bypath, git_tree_entry_free, tree.get(), path.c_str()); });
  if (!entry) return std::nullopt;
  return text_of(git_tree_entry_id(entry->get()));
}

std::string Vault::read_blob(const std::string& id) const {
  const auto parsed = parse_id(id);
  const auto blob = acquire(git_blob_lookup, git_blob_free, repository_.get(), &parsed);
  return {static_cast<const char*>(git_blob_rawcontent(blob.get())), git_blob_rawsize(blob.get())};
}

ChangedFiles Vault::changed_files(const std::string& from_commit, const std::string& to_commit) const {
  const auto from = parse_id(tree_of(from_commit));
  const auto to = parse_id(tree_of(to_commit));
  ChangedFiles changed;
  compare(repository_.get(), &from, &to, "", changed);
  return changed;
}

void Vault::walk(const std::string& tip, const std::function<bool(const std::string&)>& visit) const {
  // libgit2's own walk refuses a shallow repository, whose oldest commits name parents that are not there.
  std::set<std::string> seen{tip};
  for (Strings open{tip}; !open.empty();) {
    const auto commit = std::move(open.back());
    open.pop_back();
    if (!has_commit(commit) || !visit(commit)) continue;
    for (auto& parent : parents_of(commit)) {
      if (seen.insert(parent).second) open.push_back(std::move(parent));
    }
  }
}

std::string Vault::commit(const std::string& tree, const Strings& parents, const std::string& message,
                          const Variables& config) {
  const auto user =
      acquire(git_signature_now, git_signature_free, config.at("user.name").c_str(), config.at("user.email").c_str());
  std::vector<Owned<git_commit>> owned;
  std::vector<const git_commit*> pointers;
  pointers.reserve(parents.size());
  for (const auto& parent : parents)
    pointers.push_back(owned.emplace_back(find_commit(repository_.get(), parent)).get());
  const auto tree_id = parse_id(tree);
  git_oid id{};
  check(git_commit_create(&id, repository_.get(), nullptr, user.get(), user.get(), nullptr, message.c_str(),
                          find_tree(repository_.get(), &tree_id).get(), pointers.size(), pointers.data()));
  return text_of(&id);
}

void Vault::set_ref(const std::string& name, const std::string& commit) {
  // A ref has one writer, so a lock on it was left by a daemon that was killed.
  fs::remove(Path(git_repository_path(repository_.get())) / (name + ".lock"));
  const auto id = parse_id(commit);
  acquire(git_reference_create, git_reference_free, repository_.get(), name.c_str(), &id, 1, nullptr);
}

std::set<std::string> Vault::bases() const {
  std::set<std::string> commits;
  std::error_code none_yet;
  // afkd never packs its refs, and libgit2 would list those of every attempt to find these.
  for (const auto& ref : fs::directory_iterator(Path(git_repository_path(repository_.get())) / base_refs, none_yet)) {
    if (!ref.path().has_extension()) commits.insert(ref.path().filename());
  }
  return commits;
}

void Vault::add_base(const std::string& commit) { set_ref(cat(base_refs, commit), commit); }

}  // namespace afk
