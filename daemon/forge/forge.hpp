#pragma once

#include <map>
#include <memory>

#include "common/error.hpp"
#include "http/url.hpp"
#include "model/forge.hpp"

namespace afk {

/// The forge cannot serve now, and is expected to later: a rate limit, an outage, no network.
class ForgeAway : public Error {
 public:
  ForgeAway(const std::string& message, Duration stated) : Error(Exit::needs_person, message), wait(stated) {}
  /// How long it asked to be left alone; 0 when it did not say.
  Duration wait;
};

struct Standing {
  /// Whose token it is.
  std::string login;
  std::string default_branch;
  bool can_write = false;
};

struct PullWish {
  std::string head;
  std::string base;
  std::string title;
  std::string body;
  bool is_draft = false;
  /// The push has just made the branch, so there is none to adopt. Gitea could only tell by listing them all.
  bool is_head_new = false;
};

/// One repository on one forge. Every call blocks, and any thread may make one.
///
/// Each write first looks at what is there, so repeating one, also after a crash or a time-out, changes nothing.
class Forge {
 public:
  Forge() = default;
  Forge(const Forge&) = delete;
  Forge& operator=(const Forge&) = delete;
  Forge(Forge&&) = delete;
  Forge& operator=(Forge&&) = delete;
  virtual ~Forge() = default;

  virtual Standing standing() = 0;
  /// Changes whenever an issue or a pull request does. One request, conditional where the forge allows.
  virtual std::string pulse() = 0;

  /// The open issues that have the label, by number; never pull requests.
  virtual std::vector<Issue> labelled_issues(const std::string& label) = 0;
  /// Closed ones and pull requests too. Refuses a number that does not exist. `label` is the one that approves.
  virtual std::vector<Issue> issues(const std::vector<Number>& numbers, const std::string& label) = 0;
  /// Nothing when it does not exist, or the token cannot see it.
  virtual std::optional<IssueState> look_at(const IssueLink& issue) = 0;
  /// Creates `add` if the repository lacks it, adds it, and only then removes the others.
  virtual void move_labels(Number issue, const std::string& add, const Strings& remove) = 0;
  /// afkd has one comment on an issue. This updates it, or writes it if `may_create`.
  virtual void set_comment(Number issue, const std::string& text, bool may_create) = 0;

  virtual std::vector<PullRequest> open_pulls() = 0;
  virtual PullRequest pull(Number number) = 0;
  /// Those of them that exist, in far less time than one by one.
  virtual std::vector<PullRequest> pulls(const std::vector<Number>& numbers) = 0;
  /// Adopts the open pull request from that head, or opens one. Where drafts are not allowed it is an ordinary one.
  virtual PullRequest open_pull(const PullWish& wish) = 0;
  /// Changes only what differs.
  virtual PullRequest update_pull(const PullRequest& pull, const PullWish& wish) = 0;
  /// What was said in reviews, on lines and below it, oldest first. Not bare approvals, nor pending reviews.
  virtual std::map<Number, std::vector<Comment>> review_comments(const std::vector<Number>& pulls) = 0;
  virtual Checks checks(const std::string& commit) = 0;
};

std::unique_ptr<Forge> connect_forge(const Remote& remote, const std::string& token, const Network& network);

}  // namespace afk
