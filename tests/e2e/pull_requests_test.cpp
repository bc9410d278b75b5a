// What a night leaves on the forge: pull requests, labels and comments, and what CI makes of them.

#include "issue_world.hpp"

namespace afk {
namespace {

class PullRequests : public IssueWorld {
 protected:
  /// Returns the commit that the issue's pull request shows, once that is another than `before`.
  [[nodiscard]] std::string await_offer(const std::string& id, const std::string& before = "") const {
    std::string commit;
    await("the pull request", [&] {
      const auto now = report({"status"});
      commit = now.reason(id).starts_with("for CI") ? tip_of(pulls().at(0).head) : before;
      return commit != before;
    });
    return commit;
  }
};

INSTANTIATE_TEST_SUITE_P(On, PullRequests, each_forge(), forge_name);

TEST_P(PullRequests, ADiamondBecomesAStackOfPullRequests) {
  ready();
  ready("Blocked by #1");
  block(ready(), 1);
  ready("## Blocked by\n\n- #2\n- #3");
  script("4", "implement", "test -e 2.txt && test -e 3.txt && env > $S/env && work");

  const auto done = night({"run", "--issues", "-j", "2"});

  ASSERT_EQ(done.states(), "1:proven 2:proven 3:proven 4:proven") << done;
  EXPECT_EQ(done.code, 0);
  EXPECT_EQ(pull_for(1).base, "main");
  EXPECT_EQ(pull_for(2).base, pull_for(1).head);
  EXPECT_EQ(files_of(pull_for(3)), "3.txt");
  EXPECT_THAT(pull_for(4).base, AnyOf(pull_for(2).head, pull_for(3).head));
  EXPECT_THAT(pull_for(4).body, AllOf(HasSubstr("**Proven:**"), HasSubstr("Evidence"), HasSubstr("It builds on")));
  EXPECT_EQ(done.task("1")["pullRequest"], pull_for(1).url);
  EXPECT_THAT(label_changes(1), ElementsAre("+ready-for-agent", "+in-review", "-ready-for-agent"));
  EXPECT_THAT(pulls(), Each(Field(&PullRequest::state, PullState::open)));
  ctl({"shutdown"});
  EXPECT_EQ(
      sh(cat("grep -rlF ", server->token_of("owner"), " .git ", state.string(), ' ', shared.string(), " || true")), "");
}

TEST_P(PullRequests, AFailureIsHandedBackInOneCommentThatIsUpdated) {
  ready();
  script("1", "implement", "touch BROKEN; commit");
  EXPECT_EQ(night().code, 1);
  EXPECT_THAT(labels_of(1), ElementsAre("ready-for-human"));
  EXPECT_THAT(comments_on(1), ElementsAre(HasSubstr("it is broken")));
  EXPECT_THAT(pulls(), IsEmpty());

  script("1", "implement", "work");
  EXPECT_EQ(night({"run", "--issues", "1"}).code, 0);
  EXPECT_THAT(labels_of(1), ElementsAre("in-review"));
  EXPECT_THAT(comments_on(1), ElementsAre(HasSubstr("has since opened")));
}

TEST_P(PullRequests, DoubtedWorkIsADraftAndAnAgentsWordsCloseAndMentionNothing) {
  settings["PIPELINE"] = "reviewed";
  ready();
  script("1", "implement", "touch a; git add -A; git commit -qm 'Fixes #77'; echo 'Closes #77, @writer'");
  script("1", "review", "echo Unsure.");

  ASSERT_EQ(night().states(), "1:unproven");
  const auto pull = pull_for(1);
  EXPECT_TRUE(pull.is_draft);
  EXPECT_THAT(pull.body, AllOf(HasSubstr("gave no approval"), Not(HasSubstr("Closes #77")), Not(HasSubstr("@writer"))));
  EXPECT_THAT(sh("git log -1 --format=%B " + tip_of(pull.head)), Not(HasSubstr("Fixes #77")));
}

TEST_P(PullRequests, AnIssueThatWasClosedMeanwhileIsNotPublished) {
  ready();
  script("1", "implement", "pause; work");
  night({"run", "--issues", "--detach"});
  await_agent("1");
  edit_issue(1, {{"state", "closed"}});
  release("1");

  EXPECT_EQ(report({"wait"}).task("1")["notPublished"], "its issue was closed meanwhile");
  EXPECT_THAT(server->writes(), IsEmpty());
}

TEST_P(PullRequests, ARefusedPushIsPublishedLaterWithoutRedoingTheWork) {
  ready();
  server->answer({.method = "POST", .path = "git-receive-pack", .times = 100}, {.status = 403});
  const auto first = night();
  EXPECT_EQ(first.states(), "1:proven");
  EXPECT_THAT(text_at(first.task("1"), "notPublished"), HasSubstr("the push was refused"));

  EXPECT_THAT(ctl({"report"}).out, EndsWith("afkctl run --issues 1\n"));

  server->heal();
  EXPECT_EQ(night({"run", "--issues", "1"}).code, 0);
  EXPECT_THAT(launches(), SizeIs(1));
  EXPECT_THAT(pulls(), SizeIs(1));
}

TEST_P(PullRequests, RedCiGetsOneRepairWithItsOutputAndThenAHandBack) {
  settings["CI_TIMEOUT"] = "3m";
  ready();
  script("1", "implement", "first || pause; date +%N >> 1.txt; commit");
  night({"run", "--issues", "--detach"});

  const auto first = await_offer("1");
  set_status(first, "failure", "tests", "expected 2, got 3");
  await("the draft", [&] { return pulls().at(0).is_draft; });
  release("1");
  set_status(await_offer("1", first), "failure", "tests", "still 3");

  EXPECT_EQ(report({"wait"}).reason("1"), "CI failed: tests, also after a repair");
  EXPECT_THAT(prompt("1", "implement", 2), HasSubstr("expected 2, got 3"));
  EXPECT_THAT(labels_of(1), ElementsAre("ready-for-human"));
  EXPECT_THAT(pulls(), ElementsAre(Field(&PullRequest::is_draft, true)));
}

TEST_P(PullRequests, GreenCiIsInTheEvidence) {
  settings["CI_TIMEOUT"] = "3m";
  ready();
  night({"run", "--issues", "--detach"});
  set_status(await_offer("1"), "success", "tests");

  EXPECT_EQ(report({"wait"}).states(), "1:proven");
  EXPECT_THAT(pull_for(1).body, HasSubstr("CI: green (tests)"));
}

// Each daemon is killed when the forge has carried out one call more than for the daemon before it.
TEST_P(PullRequests, AKillBetweenAnyTwoCallsDoublesNothing) {
  env["AFKD_AUTOSTART"] = "0";
  settings["MAX_ATTEMPTS"] = "1";
  ready();
  ready();
  script("1", "implement", "pause; work");
  script("2", "implement", "touch BROKEN; commit");
  std::optional<Child> daemon;
  const auto start_daemon = [&] {
    daemon.emplace(Command{.argv = {programs / "afkd"}, .environment = env});
    await("the daemon", [&] { return ctl({"watch", "--list"}).status == 0; });
  };
  start_daemon();
  night({"run", "--issues", "--detach"});
  await_agent("1");

  int kills = 0;
  const auto has_ended = [&] { return report({"status"}).json["session"]["status"] != "active"; };
  const auto tally = [&] {
    return label_changes(1).size() + label_changes(2).size() + comments_on(2).size() + pulls().size() +
           api("GET", "/labels").size();
  };
  auto changes = tally();
  server->hold({.is_carried_out = true});
  release("1");
  for (int nth = 1;; ++kills) {
    await("a call or the end", [&] { return server->is_holding() || has_ended(); });
    if (!server->is_holding()) break;
    crash_daemon();
    server->heal();
    // After a write the daemon takes another way, which is gone through from its start.
    const auto now = tally();
    nth = std::exchange(changes, now) == now ? nth + 1 : 1;
    server->hold({.nth = nth, .is_carried_out = true});
    start_daemon();
  }
  server->heal();

  EXPECT_GT(kills, 10);
  EXPECT_EQ(report().states(), "1:proven 2:failed");
  EXPECT_THAT(launches(), ElementsAre("1", "2"));
  EXPECT_THAT(pulls(), SizeIs(1));
  EXPECT_THAT(comments_on(2), SizeIs(1));
  EXPECT_THAT(label_changes(1), ElementsAre("+ready-for-agent", "+in-review", "-ready-for-agent"));
  EXPECT_THAT(label_changes(2), ElementsAre("+ready-for-agent", "+ready-for-human", "-ready-for-agent"));
  ctl({"shutdown"});
}

TEST_P(PullRequests, TaskFilesArePublishedAndAMergedOneIsNotRedone) {
  task("a");
  commit({{"unpushed.txt", ""}});
  EXPECT_THAT(try_run({"--publish"}).err, HasSubstr("Push them first"));
  sh("git reset -q --hard HEAD~");
  ASSERT_EQ(run({"--publish"}).code, 0);
  squash_merge(pulls().at(0).number);

  task("b", "test -e a.txt && work", "Blocked by: a");
  ASSERT_EQ(run({"--publish"}).code, 0);
  EXPECT_THAT(launches(), ElementsAre("a", "b"));
  EXPECT_EQ(pulls().at(1).base, "main");
  EXPECT_EQ(files_of(pulls().at(1)), "b.txt");
}

TEST_P(PullRequests, AGoOpensThePullRequestAndLeavesTheBaseAlone) {
  task("a");
  ASSERT_EQ(run().code, 0);
  const auto base = sh("git rev-parse main");
  EXPECT_THAT(ctl({"ship"}, "yes\n").out, HasSubstr("open its pull request into main"));
  EXPECT_THAT(pulls(), IsEmpty());

  EXPECT_EQ(ctl({"ship"}, "GO\n").status, 0);
  EXPECT_EQ(files_of(pulls().at(0)), "a.txt");
  EXPECT_EQ(tip_of("main"), base);
  EXPECT_EQ(sh("git rev-parse main"), base);
}

}  // namespace
}  // namespace afk
