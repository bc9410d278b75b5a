#include "night.hpp"

namespace afk {
namespace {

using Thresholds = Night;

TEST_F(Thresholds, YellowRollsTheStepBackKeepsItAndGoesOn) {
  settings.advisory_cmd = "make lint";
  start({task("a")});
  delivers("a");
  gate_fails("a", "3 new warnings");
  EXPECT_EQ(attempt("a").start_commit, "base");
  EXPECT_THAT(prompt("a"), HasSubstr("3 new warnings"));
  EXPECT_EQ(the("a").branches.at(1).wanted, "base+a1");
  EXPECT_EQ(state().journal.at(0).kind, DecisionClass::threshold_yellow_rollback);
}

TEST_F(Thresholds, AReviewersYellowEditIsAllThatIsRolledBack) {
  settings.advisory_cmd = "make lint";
  settings.pipeline = "reviewed";
  start({task("a")});
  delivers("a");
  gate_passes("a");
  agent_commits("a", "<review>OK</review>");
  gate_passes("a");
  gate_fails("a");
  EXPECT_EQ(running(), "a:review");
  agent_says("a", "<review>OK</review>");
  EXPECT_EQ(state("a"), TaskState::proven);
  EXPECT_EQ(the("a").branch().wanted, "base+a1");
}

TEST_F(Thresholds, AnAdvisoryGateThatTheBaseFailsIsLeftOut) {
  settings.advisory_cmd = "make lint";
  open({task("a")});
  gate_passes("_base");
  gate_fails("_base");
  delivers("a");
  EXPECT_EQ(state("a"), TaskState::proven);
}

TEST_F(Thresholds, AFinalRedCanAskAndSilenceMeansRollback) {
  settings.max_attempts = 1;
  own_pipeline =
      "stages:\n- {name: implement, prompt: implement}\n- {name: gate, kind: gate, findings: implement, on_red: ask}";
  start({task("a"), task("b"), task("c")});
  feed(ReachChanged{{.telegram = true}});
  agent_commits("a");
  gate_fails("a");
  EXPECT_EQ(state("a"), TaskState::waiting);
  pass(120min);
  EXPECT_EQ(state("a"), TaskState::failed);
  agent_commits("b");
  gate_fails("b");
  feed(Answered{1, "B"});
  EXPECT_EQ(state().session.ending, SessionStatus::stopped);
}

TEST_F(Thresholds, TasksWhoseScopesOverlapDoNotRunTogether) {
  settings.jobs = 3;
  auto specs = std::vector{task("a"), task("b"), task("c")};
  specs[0].scope = {"src/"};
  specs[1].scope = {"src/*.py"};
  specs[2].scope = {"docs/"};
  start(specs);
  EXPECT_EQ(running(), "a:implement c:implement");
  agent_commits("a");
  restart();
  EXPECT_EQ(running(), "c:implement a:gate");
  gate_passes("a");
  EXPECT_EQ(running(), "c:implement b:implement");
}

TEST_F(Thresholds, ExtraGatesHoldNoSlotAndAreNeverRepeated) {
  start({task("a"), task("b")});
  next_inspection = {.base_checks = {"same as base", "base", {"check.sh"}},
                     .spoiled = {"spoiled", "spoiled", {"a.py"}}};
  delivers("a");
  EXPECT_EQ(running(), "b:implement a:gate:spoiled");
  gate_passes("a");
  EXPECT_THAT(the("a").reason, HasSubstr("also passes with a.py spoiled"));
}

TEST_F(Thresholds, APassWithNoTestsOrOnlyACacheIsADoubt) {
  start({task("empty"), task("cached")});
  agent_commits("empty");
  gate_passes("empty", {.no_tests = true});
  agent_commits("cached");
  for (int run = 0; run < 2; ++run) gate_passes("cached", {.cached = 3, .cacheable = 3});
  EXPECT_THAT(the("empty").doubts, ElementsAre("the gate ran no tests"));
  EXPECT_THAT(the("cached").doubts, ElementsAre("the gate only replayed its cache (3 of 3 cached)"));
}

TEST_F(Thresholds, AReviewerThatNeverAgreesIsBounded) {
  settings.pipeline = "reviewed";
  settings.max_attempts = 50;
  start({task("a")});
  for (int line = 10; line < 13; ++line) {
    delivers("a");
    feed(FindingFiled{0, {.title = cat("Line ", line, " leaks")}});
    agent_says("a", "<review>OK</review>");
  }
  EXPECT_EQ(state("a"), TaskState::unproven);
  EXPECT_THAT(the("a").remarks, ElementsAre(Field(&Remark::times, 3)));
}

}  // namespace
}  // namespace afk
