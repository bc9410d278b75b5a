#include "night.hpp"

namespace afk {
namespace {

class Rehearsing : public Night {
 protected:
  Rehearsing() {
    settings.eager = true;
    settings.verify_lock = false;
    settings.jobs = 2;
  }

  void reach_the_last_gate() {
    start({task("a"), task("b")});
    delivers("a");
    agent_commits("b");
  }
  [[nodiscard]] Verdict verdict() const { return state().session.integration.verdict; }
};

TEST_F(Rehearsing, TheVerdictFollowsTheLastGateAtOnce) {
  reach_the_last_gate();
  ASSERT_EQ(running(), "b:gate _integration:gate");
  gate_passes("_integration");
  EXPECT_EQ(verdict(), Verdict::none);
  EXPECT_EQ(the("_integration").branch().wanted, "");
  restart();
  gate_passes("b");
  EXPECT_EQ(verdict(), Verdict::green);
  EXPECT_EQ(the("_integration").branch().wanted, "base+a1+b1");
}

TEST_F(Rehearsing, ItIsAwaitedWhenTheLastGateEndsFirst) {
  reach_the_last_gate();
  gate_passes("b");
  EXPECT_EQ(verdict(), Verdict::none);
  gate_passes("_integration");
  EXPECT_EQ(verdict(), Verdict::green);
}

TEST_F(Rehearsing, ItsPassIsWorthNothingOnceTheLastTaskChanges) {
  reach_the_last_gate();
  gate_passes("_integration");
  gate_fails("b");
  delivers("b");
  EXPECT_EQ(verdict(), Verdict::none);
  EXPECT_EQ(attempt("_integration").tree, "base+a1+b1+b2");
  EXPECT_TRUE(pending<RunAttempt>().front().second.fresh_worktree);
}

TEST_F(Rehearsing, ItsFailureIsNotHeldAgainstTheOthers) {
  settings.max_attempts = 1;
  reach_the_last_gate();
  gate_fails("_integration");
  EXPECT_EQ(running(), "b:gate");
  gate_fails("b");
  gate_passes("_integration");
  EXPECT_EQ(verdict(), Verdict::green);
  EXPECT_THAT(state().session.integration.coverage.included, ElementsAre("a"));
}

TEST_F(Rehearsing, ItsFailureStandsForTheSameTree) {
  reach_the_last_gate();
  gate_fails("_integration");
  gate_passes("b");
  EXPECT_EQ(verdict(), Verdict::red);
}

TEST_F(Rehearsing, NoAgentIsPaidForAConflictWithUngatedWork) {
  conflicting = {"a", "b"};
  reach_the_last_gate();
  EXPECT_EQ(running(), "b:gate");
}

TEST_F(Rehearsing, AGateThatCannotBeRunLeavesNothingOut) {
  reach_the_last_gate();
  for (int fault = 0; fault < 3; ++fault) {
    feed(AttemptEnded{attempt("_integration").id, {.ending = Ending::broken}});
    pass(10s);
  }
  gate_passes("b");
  gate_passes("_integration");
  EXPECT_EQ(verdict(), Verdict::green);
}

TEST_F(Rehearsing, NotWithACommandThatMayNeedTheMachineToItself) {
  settings.integration_verify_cmd = "make e2e";
  reach_the_last_gate();
  EXPECT_EQ(running(), "b:gate");
}

TEST_F(Rehearsing, NotWithoutEager) {
  settings.eager = false;
  reach_the_last_gate();
  EXPECT_EQ(running(), "b:gate");
}

}  // namespace
}  // namespace afk
