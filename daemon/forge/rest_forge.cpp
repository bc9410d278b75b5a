#include "forge/rest_forge.hpp"

#include "forge/documents.hpp"

namespace afk {
namespace {

constexpr std::size_t longest_title = 240;
constexpr std::size_t longest_body = 60'000;

/// As the forge would keep it. Browsers send other line ends, and forges trim.
std::string as_kept(std::string_view text) { return cat(trim(normalise_text(text))); }

PullWish within_limits(PullWish wish) {
  wish.title = as_kept(one_line(wish.title, longest_title));
  wish.body = shorten(as_kept(wish.body), longest_body);
  return wish;
}

}  // namespace

std::unique_ptr<Forge> connect_forge(const Remote& remote, const std::string& token, const Network& network) {
  return (remote.kind == ForgeKind::github ? connect_github : connect_gitea)(remote, token, network);
}

RestForge::RestForge(const Remote& where, const std::string& token, const Network& network)
    : remote(where),
      repository("/repos/" + where.path()),
      rest(where, token, network),
      writers([this](const std::string& login) { return ask_if_writer(login); }) {}

Standing RestForge::standing() {
  const auto json = rest.get(repository);
  return {own_login(), text_at(json, "default_branch"),
          is_true(member(json, "permissions"), "push") && !is_true(json, "archived")};
}

std::optional<IssueState> RestForge::look_at(const IssueLink& issue) {
  auto parts = split(issue.repository.empty() ? remote.path() : issue.repository, "/");
  if (parts.size() != 2 || holds(parts, ".") || holds(parts, "..")) return std::nullopt;
  const auto json =
      rest.find(cat("/repos/", percent_encoded(parts[0]), '/', percent_encoded(parts[1]), "/issues/", issue.number));
  if (!json) return std::nullopt;
  return read_issue_state(*json);
}

void RestForge::move_labels(Number issue, const std::string& add, const Strings& remove) {
  rest.persist([&] {
    Json labels = member(rest.get(issue_path(issue)), "labels");
    const auto lacks_it = [&] { return !add.empty() && !has_label(texts_at(labels, "name"), add); };
    if (lacks_it()) labels = add_label(issue, add);
    if (lacks_it())
      fail(remote.site, " did not put the label ", add, " on #", issue, ". Check that the token may write issues.");
    for (const auto& label : labels) {
      const auto name = text_at(label, "name");
      if (has_label(remove, name) && lower(name) != lower(add))
        rest.write("DELETE", cat(issue_path(issue), "/labels/", label_key(label)));
    }
  });
}

void RestForge::set_comment(Number issue, const std::string& text, bool may_create) {
  const auto body = shorten(as_kept(cat(own_comment_marker, '\n', text)), longest_body);
  rest.persist([&] {
    for (const auto& comment : comments_on(rest, issue)) {
      const auto written = as_kept(text_at(comment, "body"));
      if (!written.starts_with(own_comment_marker) || login_at(comment, "user") != own_login()) continue;
      if (written != body)
        rest.write("PATCH", cat(repository, "/issues/comments/", integer_at(comment, "id")), {{"body", body}});
      return;
    }
    if (may_create) rest.write("POST", issue_path(issue) + "/comments", {{"body", body}});
  });
}

std::vector<PullRequest> RestForge::open_pulls() {
  std::vector<PullRequest> pulls;
  for (const auto& json : rest.list(repository + "/pulls?state=open")) pulls.push_back(read_pull(json));
  std::ranges::sort(pulls, {}, &PullRequest::number);
  return pulls;
}

PullRequest RestForge::pull(Number number) { return read_pull(rest.get(pull_path(number))); }

PullRequest RestForge::open_pull(const PullWish& wish) {
  std::optional<PullRequest> opened;
  bool may_exist = !wish.is_head_new;
  rest.persist([&] {
    if (std::exchange(may_exist, true) && (opened = open_pull_from(wish.head))) return;
    try {
      opened = read_pull(create_pull(within_limits(wish)));
    } catch (const ForgeRefusal&) {
      // An earlier request that timed out may have got through since the look above.
      if (!(opened = open_pull_from(wish.head))) throw;
    }
  });
  return *opened;
}

PullRequest RestForge::update_pull(const PullRequest& pull, const PullWish& wish) {
  const auto wanted = within_limits(wish);
  PullRequest now;
  rest.persist([&] {
    const auto current = rest.get(pull_path(pull.number));
    now = read_pull(current);
    if (now.state != PullState::open) return;
    auto changes = Json::object();
    if (as_kept(now.body) != wanted.body) changes["body"] = wanted.body;
    if (now.base != wanted.base) changes["base"] = wanted.base;
    now = read_pull(change_pull(current, wanted, std::move(changes)));
  });
  return now;
}

PullRequest RestForge::read_pull(const Json& json) const {
  const auto& head = member(json, "head");
  const auto& base = member(json, "base");
  const auto ended = member(json, "merged_at").is_string() ? PullState::merged : PullState::closed;
  return {.number = integer_at(json, "number"),
          .url = text_at(json, "html_url"),
          .state = text_at(json, "state") == "open" ? PullState::open : ended,
          .title = text_at(json, "title"),
          .body = text_at(json, "body"),
          .is_draft = is_true(json, "draft"),
          .head = text_at(head, "ref"),
          .base = text_at(base, "ref"),
          .head_commit = text_at(head, "sha"),
          .is_from_a_fork = member(member(head, "repo"), "id") != member(member(base, "repo"), "id"),
          .ended = member(json, "closed_at").is_string() ? time_at(json, "closed_at") : Time{}};
}

const std::string& RestForge::own_login() {
  const auto lock = rest.turn();
  if (login_.empty()) login_ = ask_login();
  if (login_.empty()) fail(remote.api, " does not say whose the token is. Is it the API's address?");
  return login_;
}

bool RestForge::has_write_permission(const std::string& login) {
  const auto answer = rest.find(cat(repository, "/collaborators/", percent_encoded(login), "/permission"));
  return answer && holds({"write", "admin", "owner"}, text_at(*answer, "permission"));
}

void RestForge::create_label(const std::string& name) {
  rest.write("POST", repository + "/labels", {{"name", name}, {"color", "5b6ee1"}, {"description", "Set by afkd"}});
}

void RestForge::refuse_missing(Number issue) const {
  refuse(remote.path(), " has no issue #", issue, " that the token can see. Check the number.");
}

std::optional<PullRequest> RestForge::open_pull_from(const std::string& head) {
  for (const auto& json : pulls_from(head)) {
    if (auto found = read_pull(json); found.head == head && !found.is_from_a_fork) return found;
  }
  return std::nullopt;
}

}  // namespace afk
