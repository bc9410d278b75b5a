#pragma once

// Whose words count.

#include <functional>
#include <map>
#include <mutex>

#include "model/forge.hpp"

namespace afk {

/// Stands for an account that has been deleted. It is nobody's login.
constexpr std::string_view nobody = "(a deleted account)";
/// Begins afkd's own comment, and is not shown.
constexpr std::string_view own_comment_marker = "<!-- afkd -->";

struct Deed {
  std::string login;
  Time time;
};

struct Utterance {
  Comment comment;
  Time time;
  /// Who changed it last; empty when nobody did, or the forge does not say.
  std::string editor;
};

/// What happened to an issue.
struct History {
  /// Its writing, and each change of its title or body.
  std::vector<Deed> changes;
  /// Each time that the approving label was put on.
  std::vector<Deed> labellings;
  std::vector<Utterance> remarks;
};

/// Who has write access. Answers are kept for a minute.
class Writers {
 public:
  /// `look_up` throws when it cannot tell.
  explicit Writers(std::function<bool(const std::string&)> look_up) : look_up_(std::move(look_up)) {}

  bool include(const std::string& login);
  /// Those that count, oldest first.
  std::vector<Comment> comments_among(std::vector<Utterance> remarks);
  /// Sets the issue's stranger, approval and comments.
  void judge(Issue& issue, History history, const std::string& label);

 private:
  std::function<bool(const std::string&)> look_up_;
  std::mutex mutex_;
  std::map<std::string, bool> known_;
  Duration known_until_{};
};

}  // namespace afk
