// What is Gitea's own, against a real one.

#include <future>

#include "forge_api_world.hpp"

namespace afk {
namespace {

class GiteaApi : public ForgeApiWorld {};

INSTANTIATE_TEST_SUITE_P(On, GiteaApi, Values(ForgeKind::gitea), forge_name);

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

TEST_P(GiteaApi, ReadsOtherIssuesWhileOneIsSlowAndFailsWithAnyOfThem) {
  std::vector<Number> numbers(9);
  for (auto& number : numbers) number = issue({.labels = {"ready"}});
  server->hold({.path = "/issues/1/timeline"});
  auto reading = std::async(std::launch::async, [&] { return connect()->labelled_issues("ready"); });
  await("the last issue", [&] {
    return server->is_holding() && std::ranges::any_of(server->calls(), [](const ForgeCall& call) {
             return call.target.contains("/issues/9/dependencies");
           });
  });
  server->release();
  EXPECT_EQ(numbers_of(reading.get()), numbers);

  server->answer({.path = "/issues/4/dependencies"}, {429, {{"retry-after", "600"}}, "{}"});
  EXPECT_THAT(wait_after([&] { connect()->labelled_issues("ready"); }), Optional(Gt(9min)));
  EXPECT_THAT(forge_failure_of([&] { connect()->issues({1, 70, 80, 2}, "ready"); }), HasSubstr("#70"));
}

}  // namespace
}  // namespace afk
