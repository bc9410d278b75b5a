#pragma once

#include <map>
#include <memory>

#include "forge/forge.hpp"
#include "git/origin.hpp"
#include "model/session.hpp"
#include "model/task.hpp"

namespace afk {

/// The forge behind a checkout's origin, if it has one that afkd can tell. Asks nobody.
std::optional<Remote> forge_of(const Git& checkout, const Variables& caller);

/// Blocks. Puts the forge's token among the caller's variables. Refuses when there is none.
void add_forge_token(const Remote& remote, Variables& caller);

/// A checkout's forge, as a session that is being prepared sees it. Everything blocks, and nothing is asked twice.
class ForgeView {
 public:
  /// Adds the token to `caller`. Refuses a forge that cannot be told, or written to with it.
  ForgeView(const Git& checkout, Variables& caller);

  Forge& forge() { return *forge_; }
  [[nodiscard]] const Remote& remote() const { return remote_; }
  [[nodiscard]] const std::string& default_branch() const { return standing_.default_branch; }

  const std::map<Number, PullRequest>& open_pulls();
  const PullRequest& pull(Number number);
  /// So that `pull` need not ask for them one by one.
  void look_up_pulls(std::vector<Number> numbers);

  /// Brings the branches' commits into the checkout, for `head_of`.
  void fetch(const Strings& branches);
  /// Empty when origin has no such branch.
  [[nodiscard]] std::string head_of(const std::string& branch) const { return value_of(heads_, branch); }

  /// Work that is to be published starts from the branch as origin has it.
  std::string tip_of(const std::string& branch);

  /// Whether a merged pull request's work is in the branch, which it need not be if it went into another.
  bool has_reached(const PullRequest& merged, const std::string& commit, const std::string& branch);

  /// An open pull request, whose branch has been fetched, as a task for others to stand on.
  Task as_footing(std::string id, Number number);

  /// Store::published_tasks.
  std::vector<Task> published;

  /// Refuses when git could not push.
  void check_access(const Repository& repository) const;
  /// Copies what was fetched into the vault.
  void stock(const Repository& repository) const;
  /// Whether checks can be expected on what is pushed.
  bool has_ci(const Repository& repository);

 private:
  Git checkout_;
  Remote remote_;
  std::unique_ptr<Forge> forge_;
  Origin origin_;
  Standing standing_;
  std::optional<std::map<Number, PullRequest>> open_;
  std::map<Number, PullRequest> others_;
  Variables heads_;
};

}  // namespace afk
