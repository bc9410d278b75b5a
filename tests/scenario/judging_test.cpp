#include "night.hpp"

namespace afk {
namespace {

using Judging = Night;

TEST_F(Judging, AFailedGateSendsTheWorkBackOnceWithItsOutput) {
  start({task("parser"), task("cli").after({"parser"})});
  agent_commits("parser");
  gate_fails("parser", "expected 3, got 4");
  EXPECT_THAT(prompt("parser"), AllOf(HasSubstr("expected 3, got 4"), HasSubstr("Make parser1")));
  EXPECT_EQ(state("cli"), TaskState::pending);
  agent_commits("parser");
  gate_fails("parser");
  EXPECT_EQ(state("parser"), TaskState::failed);
  EXPECT_EQ(the("parser").branch().exported, "base+parser1+parser2");
}

TEST_F(Judging, ATasksOwnGateAddsToTheProjects) {
  start({task("a").verified_by("make a")});
  agent_commits("a");
  EXPECT_THAT(attempt("a").commands, ElementsAre("make test", "make a"));
}

TEST_F(Judging, AClaimCountsOnlyAsTheLastLine) {
  start({task("a")});
  agent_says("a", "<promise>ALREADY DONE</promise>\nShall I go on?");
  EXPECT_EQ(attempt("a").number, 2);
  agent_says("a", "I checked.\n<promise>ALREADY DONE</promise>\n");
  gate_passes("a");
  EXPECT_EQ(state("a"), TaskState::unchanged);
}

TEST_F(Judging, WorkOfAnAgentThatDiedIsAtBestUnprovenAndSoAreItsDependants) {
  settings.max_attempts = 1;
  start({task("a"), task("b").after({"a"})});
  agent_ends("a", {.ending = Ending::failed, .detail = "exit 137"}, true);
  gate_passes("a");
  delivers("b");
  EXPECT_EQ(state("a"), TaskState::unproven);
  EXPECT_THAT(the("a").reason, HasSubstr("exit 137"));
  EXPECT_EQ(state("b"), TaskState::unproven);
}

TEST_F(Judging, AGateThatChangesItsMindIsCalledFlaky) {
  start({task("a")});
  agent_commits("a");
  gate_fails("a");
  agent_says("a", "It works for me.");
  gate_passes("a");
  EXPECT_EQ(state("a"), TaskState::unproven);
  EXPECT_THAT(the("a").reason, HasSubstr("flaky"));
}

TEST_F(Judging, AReviewersEditIsGatedAgain) {
  settings.pipeline = "reviewed";
  start({task("a")});
  delivers("a");
  agent_commits("a", "<review>OK</review>");
  EXPECT_EQ(running(), "a:gate");
  EXPECT_EQ(attempt("a").start_commit, "base+a1+a2");
  gate_passes("a");
  EXPECT_EQ(state("a"), TaskState::proven);
}

TEST_F(Judging, AReviewersSilenceIsNotApproval) {
  settings.pipeline = "reviewed";
  start({task("a")});
  delivers("a");
  for (int round = 0; round < 3; ++round) agent_says("a", "");
  EXPECT_EQ(state("a"), TaskState::unproven);
}

TEST_F(Judging, AnOutageCostsNoAttemptAndTheWaitGrows) {
  settings.max_attempts = 1;
  start({task("a"), task("b")});
  for (const auto wait : {1s, 2s, 4s}) {
    agent_ends("a", {.ending = Ending::provider_unavailable, .detail = "overloaded"});
    pass(wait - 1ms);
    EXPECT_EQ(running(), "");
    EXPECT_EQ(state("b"), TaskState::waiting);
    pass(1ms);
  }
  delivers("a");
  EXPECT_EQ(state("a"), TaskState::proven);
}

TEST_F(Judging, AFaultOfOursIsFreeButDoesNotRepeatForEver) {
  start({task("a")});
  for (int fault = 0; fault < 3; ++fault) {
    feed(AttemptEnded{attempt("a").id, {.ending = Ending::broken, .detail = "no sandbox"}});
    pass(10s);
  }
  EXPECT_EQ(the("a").attempts, 0);
  EXPECT_THAT(the("a").reason, AllOf(HasSubstr("could not be run"), HasSubstr("no sandbox")));
}

TEST_F(Judging, AnAnswerThatComesTwiceCountsOnce) {
  start({task("a")});
  const AttemptEnded answer{attempt("a").id, {.ending = Ending::failed, .usage = {.cost_usd = 2}}};
  feed(answer);
  feed(answer);
  EXPECT_EQ(state().session.cost_usd, 2);
  EXPECT_EQ(the("a").attempts, 1);
}

}  // namespace
}  // namespace afk
