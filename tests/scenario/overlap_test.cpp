#include "night.hpp"
#include "report/session_text.hpp"

namespace afk {
namespace {

class Overlap : public Night {
 protected:
  Overlap() {
    settings.pipeline = "reviewed";
    settings.jobs = 3;
    settings.verify_lock = false;
  }

  void chain() { start({task("a"), task("b").after({"a"})}); }
  /// With no integration, which would start early too.
  void eager_chain() {
    settings.eager = true;
    settings.integration = false;
    chain();
  }
  void approves(const std::string& id) { agent_says(id, "<review>OK</review>"); }
};

class Reservation : public Night {
 protected:
  /// A chain of three beside tasks that need nothing, up to the end of its first agent.
  void begin(int loose, Duration gate) {
    settings.jobs = 2;
    std::vector<Spec> specs{task("x"), task("y").after({"x"}), task("z").after({"y"})};
    for (int index = 0; index < loose; ++index) specs.push_back(task(cat("loose", index)));
    open(specs);
    pass(gate);
    gate_passes("_base");
    pass(10min);
    agent_commits("x");
  }
};

TEST_F(Reservation, TheChainThatDecidesTheEndKeepsItsSlotThroughAQuickGate) {
  begin(3, 1min);
  EXPECT_EQ(running(), "loose0:implement x:gate");
  restart();
  pass(1min);
  gate_passes("x");
  EXPECT_EQ(running(), "loose0:implement y:implement");
}

TEST_F(Reservation, EndsOnceTheGateHasTakenAsLongAsTheAgent) {
  begin(3, 1min);
  pass(9min);
  EXPECT_EQ(running(), "loose0:implement x:gate");
  pass(1min);
  EXPECT_EQ(running(), "loose0:implement x:gate loose1:implement");
}

TEST_F(Reservation, NoSlotIsKeptWhenOtherWorkDecidesTheEndOrGatesAreSlow) {
  for (const auto& [loose, gate] : {std::pair(4, 1min), std::pair(3, 10min)}) {
    begin(loose, gate);
    EXPECT_EQ(running(), "loose0:implement loose1:implement x:gate");
  }
}

TEST_F(Overlap, ADependantStartsOnAGreenGateAndIsDeliveredAfterItsBlocker) {
  chain();
  delivers("a");
  EXPECT_EQ(running(), "a:review b:implement");
  delivers("b");
  approves("b");
  restart();
  EXPECT_EQ(the("b").reason, "it has passed, and waits for a");

  approves("a");
  EXPECT_EQ(state("b"), TaskState::proven);
}

TEST_F(Overlap, ALaterFixIsMergedInAndGated) {
  chain();
  delivers("a");
  delivers("b");
  approves("b");
  agent_commits("a", "<review>OK</review>");
  gate_passes("a");

  EXPECT_EQ(running(), "b:gate");
  EXPECT_EQ(attempt("b").start_commit, "base+a1+a2+b1");
  EXPECT_EQ(the("b").attempts, 1);
}

TEST_F(Overlap, ItInheritsADoubtThatCameLater) {
  chain();
  delivers("a");
  delivers("b");
  approves("b");
  for (int round = 0; round < 3; ++round) agent_says("a", "Unsure.");
  EXPECT_EQ(state("b"), TaskState::unproven);
}

TEST_F(Overlap, ABlockerThatFailsAfterAllBlocksItAndItsWorkIsKept) {
  settings.max_attempts = 1;
  chain();
  delivers("a");
  agent_commits("a", "<review>OK</review>");
  gate_fails("a");
  EXPECT_THAT(interrupted, Contains(attempt("b").id));
  agent_commits("b");

  EXPECT_EQ(state("b"), TaskState::blocked);
  EXPECT_EQ(the("b").branch().wanted, "base+a1+b1");
  EXPECT_EQ(the("b").attempts, 0);
}

TEST_F(Overlap, ABlockerThatMayChangeTheChecksIsWaitedFor) {
  auto blocker = task("a");
  blocker.changes_gate = true;
  start({blocker, task("b").after({"a"})});
  delivers("a");
  EXPECT_EQ(running(), "a:review");
}

TEST_F(Overlap, OnlyDeliveredBlockersAreWorthResolving) {
  conflicting = {"a", "b"};
  start({task("a"), task("b"), task("c").after({"a", "b"})});
  delivers("a");
  delivers("b");
  EXPECT_EQ(running(), "a:review b:review");
  approves("a");
  approves("b");
  EXPECT_EQ(running(), "c:resolve");
}

TEST_F(Overlap, EagerStartsBeforeTheGateButIsNotGatedBeforeIt) {
  eager_chain();
  agent_commits("a");
  EXPECT_EQ(running(), "b:implement a:gate");
  agent_commits("b");
  EXPECT_EQ(running(), "a:gate");
  gate_passes("a");
  EXPECT_EQ(running(), "a:review b:gate");
}

TEST_F(Overlap, EagerWorkOnARedCommitIsCancelledAtNoCharge) {
  eager_chain();
  agent_commits("a");
  agent_commits("b");
  gate_fails("a");
  EXPECT_EQ(running(), "a:implement");
  EXPECT_EQ(the("b").attempts, 0);
  EXPECT_EQ(the("b").branches.back().wanted, "base+a1+b1");

  agent_commits("a");
  EXPECT_EQ(attempt("b").start_commit, "base+a1+a2");
  EXPECT_EQ(attempt("b").number, 1);
}

TEST_F(Overlap, TheReportSaysHowBusyTheSlotsWereAndWhatTheyWaitedFor) {
  settings.jobs = 2;
  settings.pipeline = "quick";
  chain();
  pass(3min);
  agent_commits("a");
  pass(1min);
  gate_passes("a");
  EXPECT_THAT(report_text(state(), now),
              HasSubstr("Slots: busy 38% of the time; idle for blockers 38%, blockers' gates 25%\n"));
}

TEST_F(Overlap, OneThatFailedOnTheUnreviewedCommitIsTriedOnTheFix) {
  settings.max_attempts = 1;
  chain();
  delivers("a");
  agent_commits("b");
  gate_fails("b");
  agent_commits("a", "<review>OK</review>");
  gate_passes("a");
  EXPECT_EQ(attempt("b").start_commit, "base+a1+a2+b1");
}

TEST_F(Overlap, OneThatWaitsForABlockerHoldsNoScope) {
  auto blocker = task("b").after({"a"});
  auto last = task("c").after({"a", "b"});
  blocker.scope = last.scope = {"*.txt"};
  start({task("a"), blocker, last});
  delivers("a");
  delivers("b");
  approves("b");
  conflicting = {"a", "b"};
  agent_commits("a", "<review>OK</review>");
  gate_passes("a");
  gate_fails("b");
  agent_commits("c");
  gate_passes("c");
  approves("c");
  EXPECT_EQ(running(), "b:implement");
}

TEST_F(Overlap, AQuestionAboutARedCommitGoesWithIt) {
  eager_chain();
  agent_commits("a");
  feed(Asked{{.task = 1, .title = "Why is it broken?", .status = DecisionStatus::deferred}});
  agent_says("b", "I asked.");
  gate_fails("a");
  agent_commits("a");
  EXPECT_EQ(running(), "b:implement a:gate");
  EXPECT_FALSE(state().decisions[0].takes_an_answer());
}

}  // namespace
}  // namespace afk
