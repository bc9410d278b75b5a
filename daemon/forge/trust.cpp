#include "forge/trust.hpp"

#include "common/system.hpp"

namespace afk {

bool Writers::include(const std::string& login) {
  if (login == nobody) return false;
  const std::scoped_lock lock(mutex_);
  if (since_boot() > known_until_) {
    known_.clear();
    known_until_ = since_boot() + 1min;
  }
  const auto known = known_.find(login);
  return known != known_.end() ? known->second : known_.emplace(login, look_up_(login)).first->second;
}

std::vector<Comment> Writers::comments_among(std::vector<Utterance> remarks) {
  std::ranges::stable_sort(remarks, {}, &Utterance::time);
  std::vector<Comment> comments;
  for (auto& [comment, time, editor] : remarks) {
    if (trim(comment.body).empty() || comment.body.starts_with(own_comment_marker)) continue;
    if (include(comment.author) && (editor.empty() || include(editor))) comments.push_back(std::move(comment));
  }
  return comments;
}

void Writers::judge(Issue& issue, History history, const std::string& label) {
  auto last_by_a_stranger = Time::min();
  for (const auto& change : history.changes) {
    if (change.time < last_by_a_stranger || include(change.login)) continue;
    issue.stranger = change.login;
    last_by_a_stranger = change.time;
  }
  issue.is_approved = has_label(issue.labels, label) && std::ranges::any_of(history.labellings, [&](const Deed& deed) {
                        return deed.time > last_by_a_stranger && include(deed.login);
                      });
  issue.comments = comments_among(std::move(history.remarks));
}

}  // namespace afk
