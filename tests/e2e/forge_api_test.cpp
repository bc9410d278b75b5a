// What every forge must do alike.

#include <future>
#include <set>

#include "forge/locate.hpp"
#include "forge_api_world.hpp"

namespace afk {
namespace {

class ForgeApi : public ForgeApiWorld {};

INSTANTIATE_TEST_SUITE_P(On, ForgeApi, each_forge(), forge_name);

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

TEST_P(ForgeApi, APullRequestFromANewBranchTakesOneRequestAndIsStillMadeOnce) {
  for (const auto* branch : {"one", "two"}) push_to(branch, "touch new");
  const auto forge = connect();
  forge->open_pull({.head = "one", .base = "main", .title = "One", .is_head_new = true});
  EXPECT_THAT(server->calls(), SizeIs(1));
  server->drop({.method = "POST", .is_carried_out = true});
  forge->open_pull({.head = "two", .base = "main", .title = "Two", .is_head_new = true});
  EXPECT_THAT(server->writes(), SizeIs(2));
  EXPECT_THAT(pulls(), SizeIs(2));
}

TEST_P(ForgeApi, ReadsSeveralPullRequestsAsItReadsOne) {
  const auto forge = connect();
  for (const auto* name : {"merged", "closed", "draft"}) {
    push_to(name, cat("touch ", name));
    comment(forge->open_pull({name, "main", name, "Why", name[0] == 'd'}).number, name);
  }
  squash_merge(1);
  delete_branch("merged");
  api("PATCH", "/pulls/2", {{"state", "closed"}});

  const auto all = forge->pulls({1, 2, 99, 3});
  ASSERT_THAT(numbers_of(all), UnorderedElementsAre(1, 2, 3));
  for (const auto& read : all) {
    const auto one = forge->pull(read.number);
    EXPECT_THAT(read, FieldsAre(_, one.url, one.state, one.title, one.body, one.is_draft, one.head, one.base,
                                one.head_commit, one.is_from_a_fork, one.ended));
  }
  const auto says = [](const char* body) { return ElementsAre(Field(&Comment::body, body)); };
  EXPECT_THAT(forge->review_comments({3, 1}), ElementsAre(Pair(1, says("merged")), Pair(3, says("draft"))));
  EXPECT_THAT(forge_failure_of([&] { forge->review_comments({1, 99}); }), HasSubstr("99"));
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
  const auto comments = forge->review_comments({pull}).at(pull);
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

}  // namespace
}  // namespace afk
