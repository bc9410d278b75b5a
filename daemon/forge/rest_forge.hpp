#pragma once

#include "forge/rest.hpp"
#include "forge/trust.hpp"

namespace afk {

/// What GitHub and Gitea have in common.
class RestForge : public Forge {
 public:
  RestForge(const Remote& where, const std::string& token, const Network& network);

  Standing standing() override;
  std::optional<IssueState> look_at(const IssueLink& issue) override;
  void move_labels(Number issue, const std::string& add, const Strings& remove) override;
  void set_comment(Number issue, const std::string& text, bool may_create) override;
  std::vector<PullRequest> open_pulls() override;
  PullRequest pull(Number number) override;
  PullRequest open_pull(const PullWish& wish) override;
  PullRequest update_pull(const PullRequest& pull, const PullWish& wish) override;

 protected:
  virtual std::string ask_login() = 0;
  virtual bool ask_if_writer(const std::string& login) = 0;
  /// Creates it if need be. Returns the issue's labels.
  virtual Json add_label(Number issue, const std::string& name) = 0;
  /// How a path names the label.
  [[nodiscard]] virtual std::string label_key(const Json& label) const = 0;
  [[nodiscard]] virtual PullRequest read_pull(const Json& json) const;
  /// At least the open ones from that branch.
  virtual JsonList pulls_from(const std::string& head) = 0;
  virtual Json create_pull(const PullWish& wish) = 0;
  /// `changes` holds the body and the base, where they differ. Returns the pull request as it then is.
  virtual Json change_pull(const Json& current, const PullWish& wish, Json changes) = 0;

  const std::string& own_login();
  [[nodiscard]] std::string issue_path(Number issue) const { return cat(repository, "/issues/", issue); }
  [[nodiscard]] std::string pull_path(Number number) const { return cat(repository, "/pulls/", number); }
  JsonList comments_on(Rest& line, Number issue) const { return line.list(issue_path(issue) + "/comments"); }
  bool has_write_permission(const std::string& login);
  void create_label(const std::string& name);
  [[noreturn]] void refuse_missing(Number issue) const;

  Remote remote;
  /// "/repos/owner/name".
  std::string repository;
  Rest rest;
  Writers writers;

 private:
  std::optional<PullRequest> open_pull_from(const std::string& head);

  std::string login_;
};

std::unique_ptr<Forge> connect_github(const Remote& remote, const std::string& token, const Network& network);
std::unique_ptr<Forge> connect_gitea(const Remote& remote, const std::string& token, const Network& network);

}  // namespace afk
