#include "night.hpp"

namespace afk {
namespace {

class Loop : public Night {
 protected:
  static constexpr const char* nothing_left = "<promise>NO MORE TASKS</promise>";

  Loop() {
    settings.pipeline = "loop";
    settings.max_attempts = 1;
    start({task("app")});
  }

  void round(const std::string& note) {
    agent_commits("app", note);
    gate_passes("app");
    agent_says("app", "<review>OK</review>");
  }
};

TEST_F(Loop, EachRoundIsGatedAndReviewedAndHandsItsNoteOn) {
  round("The parser is done; the printer is next.");
  EXPECT_EQ(running(), "app:implement");
  EXPECT_THAT(prompt("app"),
              AllOf(HasSubstr("Build the app."), HasSubstr("Round 2"), HasSubstr("the printer is next")));

  round(cat("All there.\n", nothing_left));
  EXPECT_EQ(state("app"), TaskState::proven);
  EXPECT_THAT(the("app").reason, HasSubstr("NO MORE TASKS</promise> after 2 rounds"));
}

TEST_F(Loop, EvidenceDoesNotPileUpFromRoundToRound) {
  round("One slice.");
  const auto after_one = the("app").evidence.size();
  for (int more = 0; more < 5; ++more) round("Another.");
  EXPECT_EQ(the("app").evidence.size(), after_one);
}

TEST_F(Loop, TheClaimCountsOnlyAsTheLastLine) {
  round(cat(nothing_left, "\nOr perhaps not."));
  EXPECT_EQ(running(), "app:implement");
}

TEST_F(Loop, TheClaimAloneGetsAReviewOfTheWhole) {
  round("One slice.");
  agent_says("app", nothing_left);
  EXPECT_EQ(running(), "app:review");
  EXPECT_THAT(prompt("app"), HasSubstr("Judge all of it"));
  agent_says("app", "<review>OK</review>");
  EXPECT_EQ(state("app"), TaskState::proven);
}

TEST_F(Loop, ARoundThatFailsIsTakenBackAndKeptAside) {
  round("One slice.");
  agent_commits("app");
  gate_fails("app");

  EXPECT_EQ(attempt("app").start_commit, "base+app1");
  EXPECT_EQ(the("app").branches.back().wanted, "base+app1+app2");
  EXPECT_THAT(prompt("app"), HasSubstr("That round was taken back"));
}

TEST_F(Loop, RoundsWithoutProgressEndItInDoubt) {
  round("One slice.");
  for (int stall = 0; stall < 3; ++stall) agent_says("app", "Hm.");

  EXPECT_EQ(state("app"), TaskState::unproven);
  EXPECT_THAT(the("app").reason, HasSubstr("3 rounds without progress"));
  EXPECT_EQ(the("app").work.commit, "base+app1");
}

TEST_F(Loop, WithNoGoodRoundItFails) {
  for (int stall = 0; stall < 3; ++stall) agent_says("app", "Hm.");
  EXPECT_EQ(state("app"), TaskState::failed);
}

TEST_F(Loop, TheBudgetEndsItAndNamesTheLastGoodRound) {
  round("One slice.");
  pass(9h);
  agent_ends("app", {.ending = Ending::interrupted}, true);

  EXPECT_EQ(state("app"), TaskState::unfinished);
  EXPECT_THAT(the("app").reason, HasSubstr("the budget ran out after 1 round; the last that passed is base+app1"));
}

TEST_F(Loop, ARoundThatItsReviewRejectsIsNoProgress) {
  for (int stall = 0; stall < 3; ++stall) {
    agent_commits("app");
    gate_passes("app");
    feed(FindingFiled{0, {.title = "It leaks"}});
    agent_says("app", "No.");
  }
  EXPECT_EQ(state("app"), TaskState::failed);
}

}  // namespace
}  // namespace afk
