#pragma once

#include "forge/rest.hpp"
#include "forge/trust.hpp"

namespace afk {

/// GitHub's GraphQL API. It alone says who edited what, and it reads many issues in one request.
class GitHubGraph {
 public:
  GitHubGraph(const Remote& remote, Rest& rest, Writers& writers);

  std::string login();
  std::vector<Issue> labelled_issues(const std::string& label);
  /// Leaves out the numbers that do not exist.
  std::map<Number, Issue> issues(const std::vector<Number>& numbers, const std::string& label);
  std::vector<PullRequest> pulls(const std::vector<Number>& numbers);
  std::map<Number, std::vector<Comment>> review_comments(const std::vector<Number>& pulls);
  /// False where drafts are not allowed.
  bool set_draft(const std::string& pull_id, bool is_draft);

 private:
  [[nodiscard]] const Json& data_of(const Json& answer) const;
  Json query(const std::string& text, const Json& variables = Json::object());
  Json query_repository(const std::string& fields, const std::string& declared = "", Json variables = Json::object(),
                        const std::string& fragments = "");
  /// Asks for `selection` of each of the numbers, so many at a time, and shows `take` those that exist.
  void query_numbers(const std::vector<Number>& numbers, std::size_t at_a_time, std::string_view field,
                     const std::string& selection, const std::string& fragments,
                     const std::function<void(const Json&)>& take);
  /// Everything in one of the node's connections, asking for further pages if there are any.
  Json all_of(const Json& node, const std::string& connection);
  std::string issue_fields();
  Issue read_issue(const Json& node, const std::string& label);
  std::vector<Comment> read_review_comments(const Json& node);

  Remote remote_;
  std::string url_;
  Rest& rest_;
  Writers& writers_;
  std::string issue_fields_;
};

}  // namespace afk
