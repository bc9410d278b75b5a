#pragma once

// What the files that call libgit2 share. Nothing outside this folder includes it.

#include <git2.h>

#include <memory>

#include "common/error.hpp"
#include "common/file.hpp"

namespace afk::libgit {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

/// Sets the library up, unless that has been done.
void start();
void check(int code);

/// Calls a libgit2 function whose first argument receives an object, and owns that object.
template <class T, class... Parameters, class... Arguments>
Owned<T> acquire(int (*make)(T**, Parameters...), void (*release)(T*), Arguments... arguments) {
  T* made = nullptr;
  check(make(&made, arguments...));
  return {made, release};
}

git_oid parse_id(const std::string& text);
std::string text_of(const git_oid* id);
Owned<git_commit> find_commit(git_repository* repository, const std::string& text);
Owned<git_tree> find_tree(git_repository* repository, const git_oid* id);
Owned<git_tree> tree_of_commit(git_repository* repository, const std::string& commit);
Owned<git_repository> open_or_create(const Path& path);

}  // namespace afk::libgit
