#include "forge/github_graph.hpp"

#include "forge/documents.hpp"

namespace afk {
namespace {

constexpr std::size_t issues_per_query = 50;
// A query may ask for 500,000 nodes, and the reviews of one pull request can be 10,100.
constexpr std::size_t reviewed_pulls_per_query = 20;

std::string account(std::string_view field) { return cat(' ', field, " { __typename login } "); }

std::string remark_fields() { return cat("id body createdAt", account("author"), account("editor")); }

/// Asks for a page of a connection, under the name by which this file knows it.
std::string page_query(const std::string& name, std::string_view paging = "first: 100") {
  const auto of = [&](std::string_view field, const std::string& nodes, std::string_view filter = "") {
    return cat(' ', name, ": ", field, '(', paging, filter, ") { pageInfo { hasNextPage endCursor } nodes { ", nodes,
               " } } ");
  };
  if (name == "labels") return of(name, "name");
  if (name == "assignees") return of(name, "login");
  if (name == "blockedBy") return of(name, "number closed repository { nameWithOwner }");
  if (name == "edits") return of("userContentEdits", "editedAt" + account("editor"));
  if (name == "events") {
    return of("timelineItems",
              cat("__typename ... on LabeledEvent { createdAt label { name }", account("actor"),
                  "} ... on RenamedTitleEvent { createdAt", account("actor"), '}'),
              ", itemTypes: [LABELED_EVENT, RENAMED_TITLE_EVENT]");
  }
  if (name == "lines") return of("comments", remark_fields() + "isMinimized path line originalLine");
  if (name == "reviews") return of(name, cat(remark_fields(), "__typename state submittedAt", page_query("lines")));
  return of(name, remark_fields() + "isMinimized");
}

std::string first_pages(std::initializer_list<const char*> names) {
  std::string text;
  for (const auto* name : names) text += page_query(name);
  return text;
}

std::string state_fields() {
  return "__typename id number title url closed body" + first_pages({"labels", "assignees"});
}

Utterance read_remark(const Json& node) {
  Utterance remark{{text_at(node, "id"), login_at(node, "author"), text_at(node, "body"), text_at(node, "path")},
                   time_at(node, "createdAt")};
  if (member(node, "editor").is_object()) remark.editor = login_at(node, "editor");
  const auto* line = member(node, "line").is_number() ? "line" : "originalLine";
  if (member(node, line).is_number()) remark.comment.place += cat(':', integer_at(node, line));
  return remark;
}

std::vector<Utterance> read_remarks(const Json& nodes) {
  std::vector<Utterance> remarks;
  for (const auto& node : nodes) {
    if (!is_true(node, "isMinimized")) remarks.push_back(read_remark(node));
  }
  return remarks;
}

PullRequest read_pull_node(const Json& node) {
  const auto ended = is_true(node, "merged") ? PullState::merged : PullState::closed;
  return {.number = integer_at(node, "number"),
          .url = text_at(node, "url"),
          .state = is_true(node, "closed") ? ended : PullState::open,
          .title = text_at(node, "title"),
          .body = text_at(node, "body"),
          .is_draft = is_true(node, "isDraft"),
          .head = text_at(node, "headRefName"),
          .base = text_at(node, "baseRefName"),
          .head_commit = text_at(node, "headRefOid"),
          .is_from_a_fork = is_true(node, "isCrossRepository"),
          .ended = member(node, "closedAt").is_string() ? time_at(node, "closedAt") : Time{}};
}

/// The cursor of the following page; null after the last.
Json next_cursor(const Json& connection) {
  const auto& page = member(connection, "pageInfo");
  if (!member(connection, "nodes").is_array() || !page.is_object())
    fail("GitHub's answer lacks a list that it was asked for");
  return is_true(page, "hasNextPage") ? member(page, "endCursor") : Json();
}

}  // namespace

GitHubGraph::GitHubGraph(const Remote& remote, Rest& rest, Writers& writers)
    : remote_(remote),
      url_((remote.api.ends_with("/api/v3") ? remote.api.substr(0, remote.api.rfind('/')) : remote.api) + "/graphql"),
      rest_(rest),
      writers_(writers) {}

std::string GitHubGraph::login() { return text_at(member(query("{ viewer { login } }"), "viewer"), "login"); }

std::vector<Issue> GitHubGraph::labelled_issues(const std::string& label) {
  const auto fields = cat("issues(first: ", issues_per_query,
                          ", after: $after, states: [OPEN], labels: [$label], "
                          "orderBy: {field: CREATED_AT, direction: ASC}) { pageInfo { hasNextPage endCursor } nodes { ",
                          issue_fields(), " } }");
  std::vector<Issue> found;
  Json cursor;
  do {
    const auto data =
        query_repository(fields, ", $label: String!, $after: String", {{"label", label}, {"after", cursor}});
    const auto& page = member(data, "issues");
    cursor = next_cursor(page);
    for (const auto& node : member(page, "nodes")) found.push_back(read_issue(node, label));
  } while (!cursor.is_null());
  std::ranges::sort(found, {}, &Issue::number);
  return found;
}

std::map<Number, Issue> GitHubGraph::issues(const std::vector<Number>& numbers, const std::string& label) {
  const auto fragments =
      cat("fragment issue on Issue { ", issue_fields(), " } fragment pull on PullRequest { ", state_fields(), " }");
  std::map<Number, Issue> found;
  query_numbers(numbers, issues_per_query, "issueOrPullRequest", "...issue ...pull", fragments,
                [&](const Json& node) { found[integer_at(node, "number")] = read_issue(node, label); });
  return found;
}

std::vector<PullRequest> GitHubGraph::pulls(const std::vector<Number>& numbers) {
  std::vector<PullRequest> found;
  query_numbers(
      numbers, issues_per_query, "pullRequest",
      "number url closed merged closedAt title body isDraft headRefName baseRefName headRefOid isCrossRepository", "",
      [&](const Json& node) { found.push_back(read_pull_node(node)); });
  return found;
}

std::map<Number, std::vector<Comment>> GitHubGraph::review_comments(const std::vector<Number>& pulls) {
  std::map<Number, std::vector<Comment>> found;
  query_numbers(pulls, reviewed_pulls_per_query, "pullRequest", "...said",
                cat("fragment said on PullRequest { __typename id number ", first_pages({"comments", "reviews"}), " }"),
                [&](const Json& node) { found[integer_at(node, "number")] = read_review_comments(node); });
  for (const auto number : pulls) {
    if (!found.contains(number)) fail(remote_.site, " no longer shows the pull request #", number);
  }
  return found;
}

std::vector<Comment> GitHubGraph::read_review_comments(const Json& node) {
  auto remarks = read_remarks(all_of(node, "comments"));
  for (const auto& review : all_of(node, "reviews")) {
    if (text_at(review, "state") == "PENDING") continue;
    auto said = read_remarks(all_of(review, "lines"));
    said.insert(said.begin(), read_remark(review));
    for (auto& remark : said) {
      remark.time = time_at(review, "submittedAt");
      remarks.push_back(std::move(remark));
    }
  }
  return writers_.comments_among(std::move(remarks));
}

bool GitHubGraph::set_draft(const std::string& pull_id, bool is_draft) {
  const auto text =
      cat("mutation($id: ID!) { ", is_draft ? "convertPullRequestToDraft" : "markPullRequestReadyForReview",
          "(input: {pullRequestId: $id}) { clientMutationId } }");
  const auto answer = rest_.write("POST", url_, {{"query", text}, {"variables", {{"id", pull_id}}}});
  if (is_draft && lower(dump(member(answer, "errors"))).contains("not supported")) return false;
  std::ignore = data_of(answer);
  return true;
}

const Json& GitHubGraph::data_of(const Json& answer) const {
  for (const auto& error : member(answer, "errors")) {
    const auto& path = member(error, "path");
    const bool is_a_missing_number = text_at(error, "type") == "NOT_FOUND" && path.is_array() && path.size() == 2 &&
                                     dump(path[1]).starts_with("\"n");
    if (is_a_missing_number) continue;
    const auto message = cat(remote_.site, " answered: ", rest_.quote(text_at(error, "message")));
    // A query that timed out, or broke inside GitHub.
    if (message.contains("Something went wrong")) throw ForgeAway(message, {});
    fail(message);
  }
  const auto& data = member(answer, "data");
  if (!data.is_object()) fail(url_, " answered without data. Is it GitHub's API?");
  return data;
}

Json GitHubGraph::query(const std::string& text, const Json& variables) {
  return data_of(rest_.ask(url_, {{"query", text}, {"variables", variables}}));
}

Json GitHubGraph::query_repository(const std::string& fields, const std::string& declared, Json variables,
                                   const std::string& fragments) {
  variables.update({{"owner", remote_.owner}, {"name", remote_.name}});
  const auto text = cat("query($owner: String!, $name: String!", declared,
                        ") { repository(owner: $owner, name: $name) { ", fields, " } } ", fragments);
  return member(query(text, variables), "repository");
}

void GitHubGraph::query_numbers(const std::vector<Number>& numbers, std::size_t at_a_time, std::string_view field,
                                const std::string& selection, const std::string& fragments,
                                const std::function<void(const Json&)>& take) {
  for (std::size_t start = 0; start < numbers.size(); start += at_a_time) {
    std::string fields;
    for (auto at = start; at < std::min(start + at_a_time, numbers.size()); ++at) {
      if (numbers[at] > 0 && numbers[at] <= INT32_MAX)
        fields += cat('n', at, ": ", field, "(number: ", numbers[at], ") { ", selection, " } ");
    }
    if (fields.empty()) continue;
    for (const auto& node : query_repository(fields, "", Json::object(), fragments)) {
      if (node.is_object()) take(node);
    }
  }
}

Json GitHubGraph::all_of(const Json& node, const std::string& connection) {
  auto cursor = next_cursor(member(node, connection));
  Json nodes = member(member(node, connection), "nodes");
  while (!cursor.is_null()) {
    const auto data =
        query(cat("query($id: ID!, $after: String) { node(id: $id) { ... on ", text_at(node, "__typename"), " { ",
                  page_query(connection, "first: 100, after: $after"), " } } }"),
              {{"id", text_at(node, "id")}, {"after", cursor}});
    const auto& page = member(member(data, "node"), connection);
    cursor = next_cursor(page);
    for (const auto& more : member(page, "nodes")) nodes.push_back(more);
  }
  return nodes;
}

std::string GitHubGraph::issue_fields() {
  const auto lock = rest_.turn();
  if (!issue_fields_.empty()) return issue_fields_;
  // Older Enterprise servers have neither dependencies nor sub-issues.
  const auto known =
      texts_at(member(member(query(R"({ __type(name: "Issue") { fields { name } } })"), "__type"), "fields"), "name");
  if (!holds(known, "number")) fail(url_, " does not describe its issues. Is it GitHub's API?");
  return issue_fields_ =
             cat(state_fields(), "createdAt lastEditedAt", account("author"), account("editor"),
                 first_pages({"edits", "events", "comments"}), holds(known, "blockedBy") ? page_query("blockedBy") : "",
                 holds(known, "subIssuesSummary") ? "subIssuesSummary { total }" : "");
}

Issue GitHubGraph::read_issue(const Json& node, const std::string& label) {
  Issue issue{{.number = integer_at(node, "number"),
               .title = text_at(node, "title"),
               .url = text_at(node, "url"),
               .is_open = !is_true(node, "closed"),
               .is_pull_request = text_at(node, "__typename") == "PullRequest",
               .labels = texts_at(all_of(node, "labels"), "name"),
               .assignees = texts_at(all_of(node, "assignees"), "login")}};
  if (issue.is_pull_request) return issue;
  issue.body = text_at(node, "body");
  issue.has_sub_issues = number_at(member(node, "subIssuesSummary"), "total") > 0;
  for (const auto& blocker : node.contains("blockedBy") ? all_of(node, "blockedBy") : Json()) {
    issue.blocked_by.push_back(link_to(text_at(member(blocker, "repository"), "nameWithOwner"),
                                       blocker.is_null() ? 0 : integer_at(blocker, "number"),
                                       !is_true(blocker, "closed"), remote_));
  }

  History history{.changes = {{login_at(node, "author"), time_at(node, "createdAt")}},
                  .remarks = read_remarks(all_of(node, "comments"))};
  if (member(node, "lastEditedAt").is_string())
    history.changes.push_back({login_at(node, "editor"), time_at(node, "lastEditedAt")});
  for (const auto& edit : all_of(node, "edits"))
    history.changes.push_back({login_at(edit, "editor"), time_at(edit, "editedAt")});
  for (const auto& event : all_of(node, "events")) {
    const Deed deed{login_at(event, "actor"), time_at(event, "createdAt")};
    if (text_at(event, "__typename") == "RenamedTitleEvent") history.changes.push_back(deed);
    if (has_label({text_at(member(event, "label"), "name")}, label)) history.labellings.push_back(deed);
  }
  writers_.judge(issue, std::move(history), label);
  return issue;
}

}  // namespace afk
