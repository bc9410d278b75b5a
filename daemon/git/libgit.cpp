#include "git/libgit.hpp"

#include <mutex>

namespace afk::libgit {

void check(int code) {
  if (code >= 0) return;
  const auto* error = git_error_last();
  fail("the vault: ", error != nullptr ? error->message : "unknown error");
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

void start() {
  static std::once_flag once;
  std::call_once(once, [] {
    git_libgit2_init();
    for (const auto level : {GIT_CONFIG_LEVEL_SYSTEM, GIT_CONFIG_LEVEL_XDG, GIT_CONFIG_LEVEL_GLOBAL}) {
      git_libgit2_opts(GIT_OPT_SET_SEARCH_PATH, level, "");
    }
    git_libgit2_opts(GIT_OPT_ENABLE_FSYNC_GITDIR, 1);
  });
}

Owned<git_repository> open_or_create(const Path& path) {
  start();
  if (fs::exists(path / "HEAD")) return acquire(git_repository_open_bare, git_repository_free, path.c_str());
  fs::create_directories(path);
  return acquire(git_repository_init, git_repository_free, path.c_str(), 1U);
}

Owned<git_tree> tree_of_commit(git_repository* repository, const std::string& commit) {
  return find_tree(repository, git_commit_tree_id(find_commit(repository, commit).get()));
}

}  // namespace afk::libgit
