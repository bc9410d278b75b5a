#include "intake/issues.hpp"

#include <re2/re2.h>

#include "common/error.hpp"
#include "intake/blockers.hpp"
#include "intake/markdown_task.hpp"
#include "intake/source_text.hpp"

namespace afk {
namespace {

std::string why_no_task(const Issue& issue, const std::string& label) {
  if (issue.is_pull_request) return "it is a pull request";
  if (!issue.is_open) return "it is closed";
  if (issue.has_sub_issues) return "it is the parent of sub-issues";
  if (issue.stranger.empty() || issue.is_approved) return "";
  return cat(one_line(issue.stranger),
             ", who has no write access, wrote or edited it, and nobody with it has approved this text. To approve it, "
             "take the label ",
             label, " off and put it on again");
}

Draft draft_of(const Issue& issue, const std::string& label, Strings& notices) {
  auto body = normalise_text(issue.body);
  // Whoever approved it did not see these.
  static const RE2 hidden(R"((?s)<!--.*?(?:-->|$))");
  if (!issue.stranger.empty()) RE2::GlobalReplace(&body, hidden, "");
  const auto name = cat('#', issue.number);
  const Markdown file({name, trim(body).empty() ? issue.title : body});
  auto draft = read_markdown_task(file, {.end = file.lines().size()}, cat(issue.number), notices);
  auto& spec = draft.spec;
  spec.title = one_line(issue.title, 300);
  for (const auto& comment : issue.comments)
    spec.brief += cat("\n\n### A comment by ", comment.author, "\n\n", trim(normalise_text(comment.body)));
  check_brief_size(spec.brief.size(), name);
  spec.identity = cat(issue.url, '\n', spec.title, '\n', spec.brief);
  spec.issue = {issue.number, issue.assignees, has_label(issue.labels, label)};
  if (spec.done && draft.left_out.empty()) draft.left_out = "its text says that it is done";
  if (!issue.stranger.empty() && (!spec.verify.empty() || spec.changes_gate)) {
    notices.push_back(cat(name, ": its Verify: and Changes gate: lines are ignored, because ", one_line(issue.stranger),
                          " has no write access."));
    spec.verify.clear();
    spec.changes_gate = false;
  }
  return draft;
}

/// Takes out what names an issue with its repository, which would otherwise be read as this one's.
std::string without_full_names(std::string text, const Remote& remote, std::vector<IssueLink>& links) {
  static const RE2 full_name(
      R"((?:\[[^\]]*\]\()?(?:https?://\S*?/([\w.-]+/[\w.-]+)/(?:issues|pulls?)/|([\w.-]+/[\w.-]+)#)(\d{1,15})(?:[/#][^\s,;)]*)?\)?)");
  std::string by_url;
  std::string by_name;
  Number number = 0;
  while (RE2::PartialMatch(text, full_name, &by_url, &by_name, &number)) {
    const bool is_here = lower(by_url + by_name) == lower(remote.path());
    if (!is_here) links.push_back({by_url + by_name, number});
    // #0 is no issue, and keeps what follows a remark.
    RE2::Replace(&text, full_name, cat('#', is_here ? number : 0));
  }
  return text;
}

void read_mention(const Mention& mention, const std::vector<Draft>& drafts, const TaskIndex& index,
                  const Remote& remote, IssueReading& reading) {
  static const RE2 numbered(R"(#?(\d{1,15})(?:[-_:].*)?)");
  const auto found =
      read_blockers({without_full_names(mention.text, remote, reading.blockers), mention.origin, mention.firm}, index);
  for (const auto position : found.tasks) reading.blockers.push_back({"", drafts[position].spec.issue.number});
  for (const auto& name : found.unknown) {
    Number number = 0;
    if (!RE2::FullMatch(name, numbered, &number))
      reading.left_out = cat("it is blocked by ", in_quotes(name), ", which names no issue");
    if (number != 0) reading.blockers.push_back({"", number});
  }
}

}  // namespace

std::vector<IssueReading> read_issues(const std::vector<Issue>& issues, const Remote& remote, const std::string& label,
                                      Strings& notices) {
  std::vector<Draft> drafts;
  drafts.reserve(issues.size());
  for (const auto& issue : issues) {
    auto why = why_no_task(issue, label);
    auto draft = capture([&] { return why.empty() ? draft_of(issue, label, notices) : Draft{}; });
    if (!draft) why = draft.error().what();
    // It has no title, so that a stranger's cannot pass for a blocker's name.
    drafts.push_back(why.empty() ? std::move(*draft)
                                 : Draft{.spec = {.id = cat(issue.number), .issue = {issue.number}}, .left_out = why});
  }
  const TaskIndex index(drafts);
  std::vector<IssueReading> readings;
  readings.reserve(issues.size());
  for (std::size_t at = 0; at < issues.size(); ++at) {
    auto& reading = readings.emplace_back(IssueReading{drafts[at].spec, issues[at].blocked_by, drafts[at].left_out});
    for (const auto& mention : drafts[at].mentions) read_mention(mention, drafts, index, remote, reading);
  }
  return readings;
}

std::vector<Number> issues_closed_by(const PullRequest& pull) {
  static const RE2 closing(R"((?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+#(\d{1,15})\b)");
  const auto text = cat(pull.title, '\n', pull.body);
  std::vector<Number> numbers;
  re2::StringPiece rest(text);
  for (Number number = 0; RE2::FindAndConsume(&rest, closing, &number);) {
    if (!std::ranges::contains(numbers, number)) numbers.push_back(number);
  }
  return numbers;
}

}  // namespace afk
