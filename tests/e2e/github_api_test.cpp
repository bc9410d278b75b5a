// What is GitHub's own, against the stand-in.

#include "common/clock.hpp"
#include "forge_api_world.hpp"

namespace afk {
namespace {

class GitHubApi : public ForgeApiWorld {
 protected:
  void set(const Json& features) const { ASSERT_EQ(server->send("POST", "/_settings", features).status, 204); }
};

INSTANTIATE_TEST_SUITE_P(On, GitHubApi, Values(ForgeKind::github), forge_name);

TEST_P(GitHubApi, ReadsManyPullRequestsInAFewRequests) {
  push_to("0", "touch new");
  sh(cat("git fetch -q ", git_url(), " 0 && git push -q ", git_url(), " FETCH_HEAD:refs/heads/{1..20}"));
  std::vector<Number> numbers(21);
  for (int branch = 0; auto& number : numbers) number = open_pull(cat(branch++));
  EXPECT_THAT(connect()->review_comments(numbers), SizeIs(21));
  EXPECT_THAT(connect()->pulls(numbers), SizeIs(21));
  EXPECT_THAT(server->calls(), SizeIs(3));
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

}  // namespace
}  // namespace afk
