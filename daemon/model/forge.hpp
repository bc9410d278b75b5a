#pragma once

// What afkd knows of a forge, in terms that fit all of them.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/describe.hpp"
#include "common/text.hpp"
#include "common/time.hpp"

namespace afk {

/// Of an issue or a pull request.
using Number = std::int64_t;

enum class ForgeKind : std::uint8_t { github, gitea };
AFK_VALUES(ForgeKind, github, gitea)

/// A repository on a forge. It holds no secret.
struct Remote {
  ForgeKind kind = ForgeKind::github;
  /// "https://api.github.com", "https://git.example.com/api/v1".
  std::string api;
  /// "https://github.com": where its pages are, and the only place to which git may take the token.
  std::string site;
  std::string owner;
  std::string name;

  [[nodiscard]] std::string path() const { return cat(owner, '/', name); }
};
AFK_FIELDS(Remote, kind, api, site, owner, name)

/// Only ever by someone with write access, and not edited by anyone without.
struct Comment {
  /// Tells it from every other comment and review of its issue or pull request.
  std::string id;
  std::string author;
  std::string body;
  /// "src/parse.c:12", for a review's comment on a line.
  std::string place;
};

struct IssueLink {
  /// "owner/name"; empty for this repository.
  std::string repository;
  Number number = 0;
  bool is_open = true;
};

/// What one look at an issue shows.
struct IssueState {
  Number number = 0;
  std::string title;
  std::string url;
  bool is_open = true;
  bool is_pull_request = false;
  Strings labels;
  Strings assignees;
};

/// Forges ignore the case of a label's name.
inline bool has_label(const Strings& labels, std::string_view label) {
  return std::ranges::any_of(labels, [&](const std::string& name) { return lower(name) == lower(label); });
}

struct Issue : IssueState {
  std::string body;
  bool has_sub_issues = false;
  /// The forge's own dependencies.
  std::vector<IssueLink> blocked_by;
  /// Oldest first, and without afkd's own.
  std::vector<Comment> comments;
  /// Someone without write access who wrote or edited its title or body. Empty when there is none.
  std::string stranger;
  /// Someone with write access applied the label, and no stranger has changed the text since.
  bool is_approved = false;
};

enum class PullState : std::uint8_t { open, closed, merged };

struct PullRequest {
  Number number = 0;
  std::string url;
  PullState state = PullState::open;
  /// Without any prefix by which the forge marks a draft.
  std::string title;
  std::string body;
  bool is_draft = false;
  /// Branch names.
  std::string head;
  std::string base;
  std::string head_commit;
  bool is_from_a_fork = false;
  /// When it was merged or closed.
  Time ended;
};

enum class CiState : std::uint8_t { absent, pending, red, green };
AFK_VALUES(CiState, absent, pending, red, green)

/// What CI says of one commit. It is red once any check is, and green only when all have passed.
struct Checks {
  CiState state = CiState::absent;
  /// Of every check, sorted.
  Strings names;
  /// Of those that make it red or pending.
  Strings unpassed;
  /// What the failed ones reported, with the end of their logs where the forge has them. At most 20 kB.
  std::string output;
};

}  // namespace afk
