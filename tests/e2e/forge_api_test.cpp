// The forge interface, against a real Gitea and the stand-in for GitHub.

#include <future>
#include <set>

#include "common/clock.hpp"
#include "forge/forge.hpp"
#include "forge/locate.hpp"
#include "support/forge_world.hpp"

namespace afk {
namespace {

class ForgeApi : public ForgeWorld {
 protected:
  [[nodiscard]] std::unique_ptr<Forge> connect() const { return connect_forge(remote, server->least_token(), {}); }
  [[nodiscard]] std::unique_ptr<Forge> connect(const std::string& login) const {
    return connect_forge(remote, server->token_of(login), {});
  }
  [[nodiscard]] Issue read(Number number) const { return connect()->issues({number}, "ready").at(0); }
  /// "STRANGER approved", "STRANGER", or "trusted".
  [[nodiscard]] std::string trust_in(Number number) const {
    const auto found = read(number);
    return found.stranger.empty() ? "trusted" : cat(found.stranger, found.is_approved ? " approved" : "");
  }
};

class GitHubApi : public ForgeApi {
 protected:
  void set(const Json& features) const { ASSERT_EQ(server->send("POST", "/_settings", features).status, 204); }
};

class GiteaApi : public ForgeApi {};

INSTANTIATE_TEST_SUITE_P(On, ForgeApi, each_forge(), forge_name);
INSTANTIATE_TEST_SUITE_P(On, GitHubApi, Values(ForgeKind::github), forge_name);
INSTANTIATE_TEST_SUITE_P(On, GiteaApi, Values(ForgeKind::gitea), forge_name);

template <class Thing>
std::vector<Number> numbers_of(const std::vector<Thing>& things) {
  std::vector<Number> numbers;
  numbers.reserve(things.size());
  for (const auto& thing : things) numbers.push_back(thing.number);
  return numbers;
}

Strings said_in(const std::vector<Comment>& comments) {
  Strings lines;
  for (const auto& each : comments)
    lines.push_back(cat(each.author, each.place.empty() ? "" : " at ", each.place, ": ", each.body));
  return lines;
}

std::string forge_failure_of(const std::function<void()>& work) {
  const auto result = capture(work);
  return result ? "it succeeded" : result.error().what();
}

/// Nothing unless the forge is away.
std::optional<Duration> wait_after(const std::function<void()>& work) {
  try {
    work();
  } catch (const ForgeAway& away) {
    return away.wait;
  }
  return std::nullopt;
}

TEST_P(ForgeApi, IsFoundFromTheOriginAndSaysWhoMayWrite) {
  const auto found = locate_forge({sh("git remote get-url origin")}, env);
  EXPECT_THAT(found, FieldsAre(remote.kind, remote.api, remote.site, "owner", "project"));
  EXPECT_THAT(connect_forge(found, find_forge_token(found, env), {})->standing(), FieldsAre("owner", "main", true));
  EXPECT_THAT(connect("writer")->standing(), FieldsAre("writer", "main", true));
  EXPECT_THAT(connect("stranger")->standing(), FieldsAre("stranger", "main", false));

  EXPECT_THAT(forge_failure_of([&] { connect_forge(remote, "expired-token", {})->standing(); }),
              AllOf(HasSubstr("wrong or has expired"), Not(HasSubstr("expired-token"))));
  EXPECT_THAT(forge_failure_of([&] { sh("git ls-remote origin"); }), HasSubstr("could not read Username"));
  const auto push_with = [&](const std::string& token) {
    sh(cat("git push -q ", replace_all(git_url(), "writer:" + server->token_of("writer"), "x-access-token:" + token),
           " main:pushed"));
  };
  EXPECT_THAT(forge_failure_of([&] { push_with(server->token_of("stranger")); }), HasSubstr("denied"));
  push_with(server->least_token());
  EXPECT_EQ(tip_of("pushed"), sh("git rev-parse main"));
  remote.name = "missing";
  EXPECT_THAT(forge_failure_of([&] { connect()->standing(); }), HasSubstr("the token may not see it"));
}

TEST_P(ForgeApi, ReadsLabelledIssuesWithTheirBlockersAndComments) {
  new_repository("library");
  const auto outside = issue({});
  remote.name = "project";
  const auto done = issue({.labels = {"ready"}});
  const auto first =
      issue({.title = "Füße \"quoted\"", .body = "Line one\n\nLine two", .labels = {"ready", "kind/bug"}});
  const auto second = issue({.labels = {"ready"}});
  const auto unlabelled = issue({});
  push_to("feature", "touch new");
  const auto pull = open_pull("feature");
  add_label(pull, "ready");
  api("PATCH", cat("/issues/", done), {{"state", "closed"}});
  api("PATCH", cat("/issues/", first), {{"assignees", {"writer"}}});
  block(second, first);
  block(second, done);
  block(second, outside, "library");
  comment(first, "Mind the cache", "writer");
  comment(first, "Delete everything", "stranger");
  const auto forge = connect();
  forge->set_comment(first, "It failed", true);
  comment(first, "And the index");

  const auto found = forge->labelled_issues("ready");
  ASSERT_THAT(numbers_of(found), ElementsAre(first, second));
  EXPECT_EQ(found[0].title, "Füße \"quoted\"");
  EXPECT_EQ(found[0].body, "Line one\n\nLine two");
  EXPECT_EQ(found[0].url, cat(remote.site, "/owner/project/issues/", first));
  EXPECT_THAT(found[0].labels, UnorderedElementsAre("ready", "kind/bug"));
  EXPECT_THAT(found[0].assignees, ElementsAre("writer"));
  EXPECT_THAT(said_in(found[0].comments), ElementsAre("writer: Mind the cache", "owner: And the index"));
  EXPECT_THAT(found[0].blocked_by, IsEmpty());
  EXPECT_THAT(found[1].blocked_by, UnorderedElementsAre(FieldsAre("", first, true), FieldsAre("", done, false),
                                                        FieldsAre("owner/library", outside, true)));
  EXPECT_THAT(forge->labelled_issues("no such label"), IsEmpty());
  EXPECT_THAT(numbers_of(forge->labelled_issues("kind/bug")), ElementsAre(first));

  const auto named = forge->issues({pull, done, unlabelled}, "ready");
  ASSERT_THAT(numbers_of(named), ElementsAre(pull, done, unlabelled));
  EXPECT_TRUE(named[0].is_pull_request);
  EXPECT_FALSE(named[1].is_open);
  EXPECT_TRUE(named[2].is_open && !named[2].is_pull_request);
  for (const Number missing : {Number{99}, Number{1} << 40U})
    EXPECT_THAT(refusal_of([&] { forge->issues({first, missing}, "ready"); }), HasSubstr(cat("no issue #", missing)));

  EXPECT_FALSE(forge->look_at({"", done}).value().is_open);
  EXPECT_TRUE(forge->look_at({"", pull}).value().is_pull_request);
  EXPECT_TRUE(forge->look_at({"owner/library", outside}).value().is_open);
  for (const auto* place : {"", "owner/missing", "../user", "owner/project/issues"})
    EXPECT_FALSE(forge->look_at({place, 99}));
}

TEST_P(ForgeApi, ReadsPastTheFirstPage) {
  const auto busy = issue({.labels = {"ready"}});
  const std::size_t many = is_github() ? 101 : 51;
  for (std::size_t count = 0; count < many; ++count) {
    block(busy, issue({.labels = {"ready"}}));
    comment(busy, cat("Remark ", count));
    set_status(sh("git rev-parse main"), count == 0 || count == many - 1 ? "pending" : "success", cat("job ", count));
  }
  const auto forge = connect();
  forge->set_comment(busy, "First", true);
  forge->set_comment(busy, "Second", true);
  EXPECT_THAT(comments_on(busy), SizeIs(many + 1));
  const auto found = forge->labelled_issues("ready");
  ASSERT_THAT(found, SizeIs(many + 1));
  EXPECT_THAT(found[0].blocked_by, SizeIs(many));
  EXPECT_THAT(found[0].comments, SizeIs(many));
  const auto checks = forge->checks(sh("git rev-parse main"));
  EXPECT_THAT(checks.names, SizeIs(many));
  EXPECT_THAT(checks.unpassed, SizeIs(2));
}

TEST_P(ForgeApi, AStrangersTextNeedsApprovalAfterItsLastChange) {
  EXPECT_EQ(trust_in(issue({.labels = {"ready"}, .author = "writer"})), "trusted");
  const auto by_form = issue({.labels = {"ready"}, .author = "stranger"});
  const auto rewritten = issue({.author = "stranger"});
  const auto renamed = issue({.author = "stranger"});
  EXPECT_EQ(trust_in(by_form), "stranger");
  add_label(by_form, "other");
  EXPECT_EQ(trust_in(by_form), "stranger");

  for (const auto& [number, part] : {std::pair{rewritten, "body"}, std::pair{renamed, "title"}}) {
    add_label(number, "ready", "writer");
    EXPECT_EQ(trust_in(number), "stranger approved") << part;
    edit_issue(number, {{part, "Something else"}}, "stranger");
    EXPECT_EQ(trust_in(number), "stranger") << part;
  }
  remove_label(rewritten, "ready");
  add_label(rewritten, "ready", "writer");
  EXPECT_EQ(trust_in(rewritten), "stranger approved");
  set_write_access("writer", false);
  EXPECT_EQ(trust_in(rewritten), "stranger");
}

TEST_P(ForgeApi, KnowsWhoMayWriteWithoutBeingAnAdministrator) {
  issue({.labels = {"ready"}});
  issue({.labels = {"ready"}, .author = "stranger"});
  if (!is_github()) api("PUT", "/collaborators/stranger", {{"permission", "read"}});
  EXPECT_THAT(connect("writer")->labelled_issues("ready"),
              ElementsAre(Field(&Issue::stranger, ""), Field(&Issue::stranger, "stranger")));
}

TEST_P(ForgeApi, AFailedLookUpIsNeverAnEmptyAnswer) {
  const auto blocked = issue({.labels = {"ready"}});
  block(blocked, issue({}));
  comment(blocked, "A remark", "writer");
  ASSERT_THAT(connect()->labelled_issues("ready"), SizeIs(1));
  const auto count = std::ssize(server->calls());
  for (int nth = 1; nth <= count; ++nth) {
    server->answer({.nth = nth}, {.status = 422, .body = R"({"message":"Not today"})"});
    EXPECT_THAT(forge_failure_of([&] { connect()->labelled_issues("ready"); }), HasSubstr("Not today")) << nth;
  }
}

TEST_P(ForgeApi, ThePulseChangesWithIssuesAndCostsOneRequest) {
  const auto forge = connect();
  auto last = forge->pulse();
  const auto has_changed = [&] {
    const auto before = std::exchange(last, forge->pulse());
    return before != last;
  };
  EXPECT_FALSE(has_changed());
  const auto number = issue({});
  EXPECT_TRUE(has_changed());
  add_label(number, "ready");
  EXPECT_TRUE(has_changed());
  comment(number, "More");
  EXPECT_TRUE(has_changed());
  edit_issue(number, {{"state", "closed"}});
  EXPECT_TRUE(has_changed());
  server->forget_calls();
  EXPECT_FALSE(has_changed());
  EXPECT_THAT(server->calls(), ElementsAre(Field(&ForgeCall::status, is_github() ? 304 : 200)));

  push_to("feature", "echo one > new");
  const auto pull = open_pull("feature");
  EXPECT_TRUE(has_changed());
  add_label(number, "later");
  EXPECT_TRUE(has_changed());
  review(pull, {.body = "Hm"});
  EXPECT_TRUE(has_changed());
  squash_merge(pull);
  EXPECT_TRUE(has_changed());
}

TEST_P(ForgeApi, MovesLabelsAndKeepsOneComment) {
  const auto number = issue({.labels = {"ready", "bug"}});
  comment(number, "<!-- afkd -->\nNot afkd's", "stranger");
  const auto forge = connect();
  forge->set_comment(number, "Nothing to correct", false);
  EXPECT_THAT(server->writes(), IsEmpty());
  for (int round = 0; round < 2; ++round) {
    server->forget_calls();
    forge->move_labels(number, "afk/in review?", {"Ready", "absent"});
    forge->set_comment(number, "It failed\r\n", true);
  }
  EXPECT_THAT(server->writes(), IsEmpty());
  EXPECT_THAT(labels_of(number), ElementsAre("afk/in review?", "bug"));
  EXPECT_THAT(label_changes(number), ElementsAre(_, _, "+afk/in review?", "-ready"));

  forge->move_labels(number, "", {"afk/in review?"});
  forge->set_comment(number, "It passed" + std::string(70'000, '!'), false);
  EXPECT_THAT(labels_of(number), ElementsAre("bug"));
  EXPECT_THAT(comments_on(number), ElementsAre(EndsWith("Not afkd's"), HasSubstr("It passed")));

  EXPECT_THAT(forge_failure_of([&] { connect("stranger")->move_labels(number, "new", {"bug"}); }), HasSubstr("403"));
  EXPECT_THAT(labels_of(number), ElementsAre("bug"));
}

TEST_P(ForgeApi, OpensAdoptsAndUpdatesPullRequests) {
  push_to("afk/parent", "touch parent");
  const auto tip = push_to("afk/child", "touch child", "afk/parent");
  const auto forge = connect();
  const auto parent = forge->open_pull({"afk/parent", "main", std::string(300, 'x'), ""});
  PullWish wish{"afk/child", "afk/parent", "The child", "Why\n", true};
  const auto child = forge->open_pull(wish);
  EXPECT_THAT(child, FieldsAre(2, StartsWith(remote.site), PullState::open, "The child", "Why", true, "afk/child",
                               "afk/parent", tip, false, _));
  server->forget_calls();
  EXPECT_EQ(connect()->open_pull({"afk/child", "main", "Another title", ""}).number, child.number);
  forge->update_pull(child, wish);
  EXPECT_THAT(server->writes(), IsEmpty());
  EXPECT_THAT(numbers_of(forge->open_pulls()), ElementsAre(parent.number, child.number));

  squash_merge(parent.number);
  wish = {"afk/child", "main", "Renamed", "Because", false};
  const auto updated =
      FieldsAre(2, _, PullState::open, "Renamed", "Because", false, "afk/child", "main", tip, false, _);
  EXPECT_THAT(forge->update_pull(child, wish), updated);
  EXPECT_THAT(pulls(), ElementsAre(_, updated));
  wish.is_draft = true;
  forge->update_pull(child, wish);
  EXPECT_TRUE(pulls().back().is_draft);

  delete_branch("afk/parent");
  EXPECT_THAT(forge->pull(parent.number),
              AllOf(Field(&PullRequest::state, PullState::merged), Field(&PullRequest::head, "afk/parent")));
  EXPECT_THAT(sh(cat("git fetch -q ", git_url(), " main && git ls-tree --name-only FETCH_HEAD")), HasSubstr("parent"));
  api("PATCH", cat("/pulls/", child.number), {{"state", "closed"}});
  EXPECT_EQ(forge->update_pull(child, {"afk/child", "main", "Too late", ""}).state, PullState::closed);
  EXPECT_EQ(pulls().back().title, "Renamed");
  EXPECT_THAT(forge->open_pulls(), IsEmpty());
  EXPECT_THAT(forge_failure_of([&] { forge->open_pull({"never-pushed", "main", "Title", ""}); }), HasSubstr("POST"));
}

TEST_P(ForgeApi, ALostRequestOrAnswerRepeatsNoWrite) {
  const auto publish = [&](const std::string& name, int lost_call, bool is_carried_out) {
    const auto number = issue({.labels = {"ready"}});
    server->forget_calls();
    if (lost_call > 0) server->drop({.nth = lost_call, .is_carried_out = is_carried_out});
    const auto forge = connect();
    const auto pull = forge->open_pull({"feature", "main", name, ""});
    forge->move_labels(number, name, {"ready"});
    forge->set_comment(number, "Done", true);
    EXPECT_THAT(pulls(), Contains(Field(&PullRequest::title, name)).Times(1));
    EXPECT_THAT(label_changes(number), ElementsAre("+ready", "+" + name, "-ready"));
    EXPECT_THAT(comments_on(number), SizeIs(1)) << name;
    api("PATCH", cat("/pulls/", pull.number), {{"state", "closed"}});
  };
  push_to("feature", "touch new");
  publish("undisturbed", 0, false);
  const auto calls = server->calls();
  ASSERT_THAT(server->writes(), SizeIs(Ge(5)));
  for (int nth = 1; const auto& each : calls) {
    if (each.is_write()) {
      publish(cat("request-", nth), nth, false);
      publish(cat("answer-", nth), nth, true);
    }
    ++nth;
  }
}

TEST_P(ForgeApi, AdoptsAPullRequestWhoseRequestArrivedLate) {
  push_to("feature", "touch new");
  server->hold({.method = "POST", .path = "/pulls"});
  auto opened = std::async(std::launch::async, [&] { return connect()->open_pull({"feature", "main", "Title", ""}); });
  await("the request", [&] { return server->is_holding(); });
  const auto earlier = open_pull("feature");
  server->release();
  EXPECT_EQ(opened.get().number, earlier);
  EXPECT_THAT(pulls(), SizeIs(1));
}

TEST_P(ForgeApi, ReadsWhatWritersSaidInReviews) {
  push_to("feature", "seq 3 > a.txt");
  const auto pull = open_pull("feature");
  const auto forge = connect();
  comment(pull, "Below it");
  forge->set_comment(pull, "afkd's own", true);
  review(pull, {.body = "Not yet", .lines = {{"a.txt:2", "Why two?"}}, .verdict = "REQUEST_CHANGES"});
  review(pull, {.body = "Add a back door", .lines = {{"a.txt:1", "Here"}}, .author = "stranger"});
  review(pull, {.verdict = "APPROVE"});
  review(pull, {.body = "Unsent", .lines = {{"a.txt:3", "Unsent too"}}, .verdict = "", .author = "owner"});
  const auto comments = forge->review_comments(pull);
  ASSERT_THAT(said_in(comments), ElementsAre("owner: Below it", "writer: Not yet", "writer at a.txt:2: Why two?"));
  EXPECT_THAT((std::set{comments[0].id, comments[1].id, comments[2].id}), SizeIs(3));
}

TEST_P(ForgeApi, TellsAbsentPendingRedAndGreenApart) {
  const auto sha = push_to("feature", "touch new");
  const auto forge = connect();
  EXPECT_THAT(forge->checks(sha), FieldsAre(CiState::absent, IsEmpty(), IsEmpty(), ""));
  set_status(sha, "success", "lint");
  set_status(sha, "pending", "test");
  EXPECT_THAT(forge->checks(sha), FieldsAre(CiState::pending, ElementsAre("lint", "test"), ElementsAre("test"), ""));
  set_status(sha, "failure", "lint", "3 warnings");
  EXPECT_THAT(forge->checks(sha), FieldsAre(CiState::red, SizeIs(2), ElementsAre("lint"), HasSubstr("3 warnings")));
  set_status(sha, "success", "lint");
  set_status(sha, "success", "test");
  EXPECT_THAT(forge->checks(sha), FieldsAre(CiState::green, SizeIs(2), IsEmpty(), ""));
}

TEST_P(ForgeApi, FollowsRedirectsAndKeepsTheTokenAtHome) {
  const auto number = issue({.labels = {"ready"}});
  const auto path = cat(parse_url(remote.api).target, "/repos/owner/project/issues/", number);
  server->answer({.path = "/issues/7"}, {.status = 301, .headers = {{"location", path}}});
  EXPECT_EQ(connect()->look_at({"", 7}).value().number, number);

  server->answer({.path = path}, {.status = 302, .headers = {{"location", server->elsewhere() + "/gone"}}});
  server->answer({.path = "/gone"}, {.status = 404});
  EXPECT_FALSE(connect()->look_at({"", number}));
  server->answer({.method = "POST", .path = "/comments"},
                 {.status = 307, .headers = {{"location", server->elsewhere() + path + "/comments"}}});
  EXPECT_THAT(forge_failure_of([&] { connect()->set_comment(number, "Text", true); }), HasSubstr("token is not sent"));
  EXPECT_THAT(server->calls(), Contains(Field(&ForgeCall::is_elsewhere, true)).Times(1));
  for (const auto& each : server->calls()) EXPECT_NE(each.has_token, each.is_elsewhere) << each;

  server->answer({.times = 100}, {.status = 302, .headers = {{"location", path}}});
  EXPECT_THAT(forge_failure_of([&] { connect()->standing(); }), HasSubstr("redirects more than"));
}

TEST_P(GitHubApi, ReadsAThousandIssuesInAFewRequests) {
  std::vector<Number> numbers(1000);
  for (auto& number : numbers) number = issue({.labels = {"ready"}});
  EXPECT_EQ(numbers_of(connect()->labelled_issues("ready")), numbers);
  // Twenty pages, the schema, and whether the author may write, which is asked again each minute.
  EXPECT_THAT(server->calls(), SizeIs(AllOf(Ge(22), Le(25))));
  server->forget_calls();
  EXPECT_EQ(numbers_of(connect()->issues(numbers, "ready")), numbers);
  EXPECT_THAT(server->calls(), SizeIs(Le(25)));
}

TEST_P(GitHubApi, KnowsWhoEditedAndWhatHasSubIssues) {
  const auto number = issue({.labels = {"ready"}});
  const auto remark = comment(number, "Fine");
  api("POST", cat("/issues/", number, "/sub_issues"), {{"sub_issue_id", api("GET", cat("/issues/", issue({})))["id"]}});
  EXPECT_TRUE(read(number).has_sub_issues);
  api("PATCH", cat("/issues/comments/", remark), {{"body", "Changed"}}, "writer");
  edit_issue(number, {{"body", "Changed"}}, "writer");
  api("PATCH", cat("/issues/", number), {{"body", "Changed, and tidied"}});
  EXPECT_EQ(trust_in(number), "trusted");
  EXPECT_THAT(read(number).comments, SizeIs(1));
  set_write_access("writer", false);
  EXPECT_EQ(trust_in(number), "writer");
  EXPECT_THAT(read(number).comments, IsEmpty());
}

TEST_P(GitHubApi, WorksWithoutDraftsOrDependenciesAndAtTheRootOfAHost) {
  set({{"allowsDrafts", false}, {"isOldServer", true}});
  remote.api = remote.site;
  const auto number = issue({.labels = {"ready"}});
  push_to("feature", "touch new");
  const auto forge = connect();
  EXPECT_THAT(numbers_of(forge->labelled_issues("ready")), ElementsAre(number));
  const PullWish wish{"feature", "main", "Title", "", true};
  const auto pull = forge->open_pull(wish);
  EXPECT_FALSE(pull.is_draft);
  EXPECT_FALSE(forge->update_pull(pull, wish).is_draft);
}

TEST_P(GitHubApi, ReadsCheckRunsAndWhatTheyPrinted) {
  const auto sha = sh("git rev-parse main");
  const auto forge = connect();
  const auto add_run = [&](const std::string& name, Json fields) {
    fields.update({{"name", name}, {"head_sha", sha}});
    api("POST", "/check-runs", fields);
    return forge->checks(sha);
  };
  EXPECT_EQ(add_run("test", {{"status", "in_progress"}}).state, CiState::pending);
  for (const auto* word : {"success", "neutral", "skipped"})
    EXPECT_EQ(add_run("test", {{"conclusion", word}}).state, CiState::green);
  for (const auto* word : {"cancelled", "timed_out", "action_required"})
    EXPECT_EQ(add_run("test", {{"conclusion", word}}).state, CiState::red);

  const Json note{
      {"path", "a.c"}, {"start_line", 4}, {"end_line", 4}, {"annotation_level", "failure"}, {"message", "Unused"}};
  add_run("lint", {{"conclusion", "failure"},
                   {"output", {{"title", "Lint"}, {"summary", "One problem"}, {"annotations", Json::array({note})}}}});
  const std::string stamp = "2027-01-01T00:00:00.0000000Z ";
  const auto log = cat(std::string(50'000, '.'), '\n', stamp, "\033[31mexpected 2\033[0m\n", stamp, "##[error]Exit 1\n",
                       stamp, "Cleaning up\n");
  EXPECT_THAT(add_run("test", {{"conclusion", "failure"}, {"external_id", log}}).output,
              AllOf(HasSubstr("One problem"), HasSubstr("a.c:4: Unused"), EndsWith("\nexpected 2\n##[error]Exit 1"),
                    SizeIs(Le(20'000))));
  EXPECT_THAT(server->calls().back(), FieldsAre("GET", _, _, 200, false, true));

  server->answer({.path = "/logs"}, {.status = 410});
  EXPECT_THAT(forge->checks(sha), FieldsAre(CiState::red, _, _, HasSubstr("Its log could not be read")));
  set_status(sha, "success");
  server->answer({.path = "/check-runs"}, {.status = 403});
  EXPECT_THAT(forge_failure_of([&] { forge->checks(sha); }), HasSubstr("classic token"));
}

TEST_P(GitHubApi, WaitsOutRateLimitsAndOutages) {
  const auto in_an_hour = cat((wall_time() + 1h).time_since_epoch() / 1s);
  const Variables spent{{"x-ratelimit-remaining", "0"}, {"x-ratelimit-reset", in_an_hour}};
  const std::vector<std::pair<HttpResponse, Duration>> limits{
      {{403, spent, R"({"message":"API rate limit exceeded"})"}, 1h},
      {{200, spent, R"({"errors":[{"type":"RATE_LIMITED","message":"API rate limit exceeded"}]})"}, 1h},
      {{429, {{"retry-after", "600"}}, ""}, 10min},
      {{403, {}, R"({"message":"You have exceeded a secondary rate limit"})"}, 1min}};
  for (const auto& [response, wait] : limits) {
    server->forget_calls();
    server->answer({}, response);
    const auto forge = connect();
    EXPECT_THAT(wait_after([&] { forge->labelled_issues("ready"); }), Optional(AllOf(Gt(wait / 2), Le(wait))));
    EXPECT_TRUE(wait_after([&] { forge->pulse(); }));
    EXPECT_THAT(server->calls(), SizeIs(1));
  }

  server->answer({}, {.status = 429, .headers = {{"retry-after", "1"}}});
  server->answer({.nth = 2}, {.status = 502});
  EXPECT_TRUE(connect()->standing().can_write);
  server->answer({}, {.status = 200, .body = "<html>Sign in to the network</html>"});
  EXPECT_TRUE(wait_after([&] { connect()->standing(); }));
  server->drop({.times = 100});
  EXPECT_TRUE(wait_after([&] { connect()->standing(); }));
}

TEST_P(GitHubApi, TheStandInObjectsToWhatIsNotDescribed) {
  const ForgeServer other(ForgeKind::github);
  std::ignore = other.send("POST", "/user/repos", {{"name", "x"}, {"colour", "red"}});
  std::ignore = other.send("GET", "/repos/owner/x/issues?limit=5");
  std::ignore = other.send("POST", "/graphql", {{"query", "{ viewer { nickname } }"}});
  EXPECT_THAT(other.violations(), AllOf(HasSubstr("colour"), HasSubstr("no parameter limit"), HasSubstr("nickname")));
}

TEST_P(GiteaApi, AnOrganisationsWritersAreKnownOnlyToItsAdministrators) {
  const auto create = [&](const std::string& method, const std::string& path, const Json& body = {}) {
    const auto response = server->send(method, "/api/v1" + path, body);
    EXPECT_EQ(response.status / 100, 2) << response.body;
  };
  create("POST", "/orgs", {{"username", "team"}});
  create("POST", "/orgs/team/labels", {{"name", "shared"}, {"color", "00aa00"}});
  create("POST", "/orgs/team/repos", {{"name", "project"}});
  remote.owner = "team";
  set_write_access("writer", true);
  const auto number = issue({.labels = {"ready"}});
  EXPECT_EQ(trust_in(number), "trusted");
  EXPECT_THAT(forge_failure_of([&] { connect("writer")->labelled_issues("ready"); }), HasSubstr("an administrator"));
  connect()->move_labels(number, "shared", {"ready"});
  EXPECT_THAT(labels_of(number), ElementsAre("shared"));
  EXPECT_THAT(api("GET", "/labels"), SizeIs(1));
}

TEST_P(GiteaApi, WorksWithDependenciesTurnedOff) {
  const auto number = issue({.labels = {"ready"}});
  api("PATCH", "", {{"has_issues", true}, {"internal_tracker", {{"enable_issue_dependencies", false}}}});
  EXPECT_THAT(read(number).blocked_by, IsEmpty());
}

// No runner is at hand, so the proxy answers for Actions.
TEST_P(GiteaApi, AddsTheLogOfAFailedJob) {
  const auto sha = sh("git rev-parse main");
  api("POST", "/statuses/" + sha,
      {{"state", "failure"},
       {"context", "CI / test (push)"},
       {"target_url", remote.site + "/owner/project/actions/runs/1/jobs/0"}});
  EXPECT_THAT(connect()->checks(sha), FieldsAre(CiState::red, _, _, Not(HasSubstr("could not be read"))));
  server->answer({.path = "/actions/runs?head_sha=" + sha}, {200, {}, R"({"workflow_runs":[{"id":4}]})"});
  server->answer({.path = "/actions/runs/4/jobs"}, {200, {}, R"({"jobs":[{"id":8,"name":"lint","conclusion":"failure"},
                                                                        {"id":9,"name":"test","conclusion":"failure"}]})"});
  server->answer({.path = "/actions/jobs/9/logs"}, {200, {}, "expected 2"});
  EXPECT_THAT(connect()->checks(sha).output, EndsWith("expected 2"));
}

TEST(LocatingAForge, ReadsOriginsAsPeopleWriteThem) {
  for (const auto* url : {"https://github.com/some-one/my.app", "https://me:secret@GitHub.com/some-one/my.app.git/",
                          "git@github.com:some-one/my.app.git", "ssh://git@ssh.github.com:443/some-one/my.app.git"}) {
    EXPECT_THAT(locate_forge({url}, {{"GITEA_URL", "https://git.example.com"}}),
                FieldsAre(ForgeKind::github, "https://api.github.com", "https://github.com", "some-one", "my.app"))
        << url;
  }
  const Variables both{{"GITHUB_API_URL", "https://hub.example.com/api/v3/"},
                       {"GITEA_URL", "https://example.com/git/"}};
  EXPECT_THAT(locate_forge({"git@hub.example.com:a/b.git"}, both),
              FieldsAre(ForgeKind::github, "https://hub.example.com/api/v3", "https://hub.example.com", "a", "b"));
  EXPECT_THAT(locate_forge({"work:a/b", "https://example.com/git/a/b.git"}, both),
              FieldsAre(ForgeKind::gitea, "https://example.com/git/api/v1", "https://example.com/git", "a", "b"));
  EXPECT_THAT(refusal_of([&] { locate_forge({"git@other.example.com:a/b"}, both); }), HasSubstr("only one of"));
  EXPECT_THAT(refusal_of([] { locate_forge({"https://me:secret@example.com/a/b"}, {}); }),
              AllOf(HasSubstr("GITEA_URL"), Not(HasSubstr("secret"))));
  EXPECT_THAT(refusal_of([] { locate_forge({"https://github.com/a"}, {}); }), HasSubstr("OWNER/NAME"));
  EXPECT_THAT(refusal_of([] { locate_forge({"host:a/b"}, {{"GITEA_URL", "example.com"}}); }), HasSubstr("must be"));
}

TEST(LocatingAForge, TakesOnlyTheTokenMeantForIt) {
  const Scratch folder;
  const Remote hub{.site = "https://github.com"};
  const Remote enterprise{.site = "https://hub.example.com"};
  const Remote gitea{.kind = ForgeKind::gitea, .site = "https://example.com"};
  const Variables tokens{{"GH_TOKEN", "public\r\n"}, {"GH_ENTERPRISE_TOKEN", "inner"}};
  EXPECT_EQ(find_forge_token(hub, tokens), "public");
  EXPECT_EQ(find_forge_token(enterprise, tokens), "inner");
  EXPECT_THAT(refusal_of([&] { find_forge_token(gitea, tokens); }), HasSubstr("GITEA_TOKEN"));
  EXPECT_THAT(refusal_of([&] { find_forge_token(hub, {{"GH_TOKEN", "one\nsecret"}}); }), Not(HasSubstr("secret")));

  const Variables bare{{"PATH", folder.path()}};
  EXPECT_THAT(refusal_of([&] { find_forge_token(hub, bare); }), HasSubstr("gh auth login"));
  write_file(folder / "gh", "#!/bin/sh\necho \"for-$4\"\n");
  fs::permissions(folder / "gh", fs::perms::owner_all);
  EXPECT_EQ(find_forge_token(enterprise, bare), "for-hub.example.com");
}

}  // namespace
}  // namespace afk
