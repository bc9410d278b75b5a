#include "night.hpp"
#include "report/outcome.hpp"
#include "report/session_text.hpp"

namespace afk {
namespace {

class Closing : public Night {
 protected:
  [[nodiscard]] const Integration& integration() const { return state().session.integration; }
  [[nodiscard]] std::string report() const { return report_text(state(), now); }
};

TEST_F(Closing, TheVerdictNamesWhatItCovers) {
  settings.max_attempts = 1;
  settings.integration_verify_cmd = "make all";
  start({task("b").after({"a"}), task("a"), task("lost")});
  delivers("a");
  agent_says("lost", "");
  delivers("b");
  EXPECT_THAT(attempt("_integration").commands, ElementsAre("make all"));
  gate_passes("_integration");
  EXPECT_THAT(integration().coverage.included, ElementsAre("a", "b"));
  EXPECT_THAT(report(),
              AllOf(HasSubstr("green for 2 of 3 tasks (a, b)"), EndsWith("  git merge afk/night/integration\n")));
  EXPECT_EQ(exit_of(state()).code, Exit::needs_person);
}

TEST_F(Closing, TheDeadlineInterruptsAndWaitsForTheWork) {
  start({task("a"), task("b")});
  pass(8h - 1ms);
  EXPECT_THAT(interrupted, IsEmpty());
  pass(1ms);
  EXPECT_THAT(interrupted, ElementsAre(attempt("a").id));
  EXPECT_EQ(state().session.status, SessionStatus::active);
  agent_ends("a", {.ending = Ending::interrupted}, true);
  EXPECT_EQ(running(), "");
  EXPECT_EQ(state("a"), TaskState::unfinished);
  EXPECT_EQ(the("a").branch().exported, "base+a1");
  EXPECT_EQ(exit_of(state()).code, Exit::budget_spent);
  EXPECT_THAT(report(), EndsWith("  afkctl run tasks\n"));
}

TEST_F(Closing, WhatIsDeliveredIsGatedTogetherBeforeTheTimeRunsOut) {
  start({task("a"), task("endless")});
  agent_commits("a");
  pass(10min);
  gate_passes("a");
  pass(7h + 21min);
  gate_passes("_integration");
  pass(1h);
  agent_ends("endless", {.ending = Ending::interrupted});
  EXPECT_THAT(report(), HasSubstr("green for 1 of 2 tasks (a)"));
}

TEST_F(Closing, AStopOutlastsARestart) {
  start({task("a")});
  feed(StopRequested{"enough"});
  restart();
  EXPECT_THAT(interrupted, ElementsAre(attempt("a").id, attempt("a").id));
  agent_ends("a", {.ending = Ending::interrupted});
  EXPECT_EQ(exit_of(state()).why, "Session stopped: enough");
}

TEST_F(Closing, BranchesThatCannotBeWrittenAreNoSuccess) {
  export_failure = "read-only file system";
  start({task("a")});
  delivers("a");
  gate_passes("_integration");
  pass(1min);
  EXPECT_EQ(exit_of(state()).code, Exit::needs_person);
  EXPECT_THAT(report(), AllOf(HasSubstr("read-only file system"), Not(HasSubstr("git merge"))));
}

}  // namespace
}  // namespace afk
