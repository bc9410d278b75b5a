#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "common/file.hpp"
#include "model/attempt.hpp"
#include "model/repository.hpp"

struct git_repository;

namespace afk {

/// afkd's own bare copy of a repository, and the only place where libgit2 is used. One object serves one thread.
class Vault {
 public:
  /// Does now what the first vault to be opened would wait for.
  static void start_the_library();
  /// Creates it if need be.
  explicit Vault(const Path& path);

  /// Whether the id is well formed and names a commit that is here.
  [[nodiscard]] bool has_commit(const std::string& id) const;
  [[nodiscard]] std::string tree_of(const std::string& commit) const;
  [[nodiscard]] Strings parents_of(const std::string& commit) const;
  [[nodiscard]] std::string message_of(const std::string& commit) const;
  /// "3f2a1b9c0 Add the parser".
  [[nodiscard]] std::string describe(const std::string& commit) const;
  /// The id of the file, folder or submodule commit at the path.
  [[nodiscard]] std::optional<std::string> id_at(const std::string& commit, const std::string& path) const;
  [[nodiscard]] std::string read_blob(const std::string& id) const;

  /// Visits `tip` and its ancestors once each, but not the ancestors of a commit for which `visit` returns false.
  void walk(const std::string& tip, const std::function<bool(const std::string&)>& visit) const;

  /// As the user. `config` is Repository::config.
  std::string commit(const std::string& tree, const Strings& parents, const std::string& message,
                     const Variables& config);
  void set_ref(const std::string& name, const std::string& commit);
  /// The commits that sessions have started from. Each is here whole.
  [[nodiscard]] std::set<std::string> bases() const;
  void add_base(const std::string& commit);

 private:
  friend class MergeBatch;
  friend class Trees;

  std::shared_ptr<git_repository> repository_;
};

}  // namespace afk
