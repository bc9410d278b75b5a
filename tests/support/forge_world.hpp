#pragma once

#include <memory>

#include "support/forge_server.hpp"
#include "support/world.hpp"

namespace afk {

struct NewIssue {
  std::string title = "A task";
  std::string body;
  /// Put on by the author, also by one without write access, as an issue form would.
  Strings labels;
  std::string author = "owner";
};

struct NewReview {
  std::string body;
  /// By place, such as "a.txt:1".
  Variables lines;
  /// "COMMENT", "APPROVE", "REQUEST_CHANGES", or empty to leave it pending.
  std::string verdict = "COMMENT";
  std::string author = "writer";
};

/// A world whose origin is on the forge named by the parameter, and whose environment holds the owner's token.
///
/// "owner" and "writer" may write to the repository; "stranger" may not. Nothing that is done through these functions
/// is logged, or meets a fault.
// NOLINTBEGIN(*-nodiscard)
class ForgeWorld : public World, public WithParamInterface<ForgeKind> {
 protected:
  void SetUp() override;
  void TearDown() override;

  [[nodiscard]] static bool is_github() { return GetParam() == ForgeKind::github; }
  /// Makes another repository with this one's main. It becomes the origin, and what all of these functions act on.
  void new_repository(const std::string& name);
  void set_write_access(const std::string& login, bool can_write) const;
  /// `path` starts at the repository: "/issues/1". Throws unless it succeeds.
  Json api(const std::string& method, const std::string& path, const Json& body = {},
           const std::string& login = "owner") const;

  Number issue(const NewIssue& wanted) const;
  /// These two begin a new second, which is as finely as forges tell what came first. `changes` may hold "title",
  /// "body", "state" and "assignees".
  void edit_issue(Number number, const Json& changes, const std::string& login = "owner") const;
  void add_label(Number number, const std::string& name, const std::string& login = "owner") const;
  void remove_label(Number number, const std::string& name) const;
  /// On an issue, or below a pull request. Returns its id.
  Number comment(Number number, const std::string& text, const std::string& login = "owner") const;
  /// `repository` is the name of another of the owner's.
  void block(Number number, Number blocker, const std::string& repository = "") const;

  /// A person runs the script in a clone of their own, commits what it changed, and pushes. The branch starts at
  /// `base` if it is new. Returns the commit.
  std::string push_to(const std::string& branch, const std::string& script, const std::string& base = "main") const;
  void delete_branch(const std::string& branch) const;
  /// Empty when the forge has no such branch.
  std::string tip_of(const std::string& branch) const;
  /// For `git fetch` and the like, with the writer's token in it.
  std::string git_url() const;
  Number open_pull(const std::string& head, const std::string& base = "main", const std::string& body = "") const;
  void review(Number pull, const NewReview& said) const;
  /// Leaves its branch.
  void squash_merge(Number pull) const;
  /// `verdict` is "pending", "success", "failure" or "error".
  void set_status(const std::string& sha, const std::string& verdict, const std::string& name = "ci",
                  const std::string& description = "") const;

  /// Sorted.
  Strings labels_of(Number number) const;
  /// "+ready", "-ready", oldest first.
  Strings label_changes(Number number) const;
  Strings comments_on(Number number) const;
  /// Open or not, by number.
  std::vector<PullRequest> pulls() const;

  std::unique_ptr<ForgeServer> server;
  Remote remote;

 private:
  std::string api_root() const { return is_github() ? "/api/v3" : "/api/v1"; }
  Json call(const std::string& method, const std::string& path, const Json& body, const std::string& login) const;
  std::vector<Json> list(const std::string& path) const;
  /// Creates the label if need be. Gitea wants its id, and GitHub its name.
  Json label_key(const std::string& name) const;
};
// NOLINTEND(*-nodiscard)

inline auto each_forge() { return Values(ForgeKind::github, ForgeKind::gitea); }
inline std::string forge_name(const TestParamInfo<ForgeKind>& info) {
  return info.param == ForgeKind::github ? "github" : "gitea";
}
inline void PrintTo(ForgeKind kind, std::ostream* out) { *out << forge_name({kind, 0}); }

}  // namespace afk
