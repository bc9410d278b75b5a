#include "night.hpp"
#include "report/outcome.hpp"

namespace afk {
namespace {

class Publishing : public Night {
 protected:
  Publishing() {
    charter.forge.emplace();
    charter.expects_ci = true;
    settings.integration = false;
  }

  Publish forge_accepts(Number number) {
    const auto [id, effect] = pending<Publish>().at(0);
    feed(Published{id, !effect.commit.empty(), number, cat("pull/", number)});
    return effect;
  }

  void forge_answers(ForgeTrouble trouble) {
    feed(Published{.id = pending<Publish>().at(0).first, .trouble = std::move(trouble)});
  }

  void ci_says(CiState found, const std::string& output = "") {
    if (pending<AskCi>().empty()) pass(30s);
    feed(CiRead{pending<AskCi>().at(0).first, {found, {"tests"}, {"tests"}, output}});
  }

  void offers(const std::string& id, Number number) {
    delivers(id);
    forge_accepts(number);
  }
};

TEST_F(Publishing, WaitingForCiHoldsNoSlot) {
  start({task("a"), task("b")});
  offers("a", 1);
  ci_says(CiState::pending);
  EXPECT_EQ(state("a"), TaskState::waiting);
  EXPECT_EQ(running(), "b:implement");
}

TEST_F(Publishing, ChecksThatHaveNotAppearedAreNotTakenForNone) {
  start({task("a")});
  offers("a", 1);
  ci_says(CiState::absent);
  ci_says(CiState::green);
  EXPECT_EQ(state("a"), TaskState::waiting);
  ci_says(CiState::green);
  EXPECT_EQ(state("a"), TaskState::proven);
}

TEST_F(Publishing, NoCiRaisesNoDoubtButCiThatNeverEndsDoes) {
  charter.expects_ci = false;
  start({task("a"), task("b")});
  offers("a", 1);
  while (is_in_flight(state("a"))) ci_says(CiState::absent);
  forge_accepts(1);
  offers("b", 2);
  while (is_in_flight(state("b"))) ci_says(CiState::pending);

  EXPECT_EQ(state("a"), TaskState::proven);
  EXPECT_THAT(the("b").doubts, ElementsAre("CI had not concluded (tests)"));
}

TEST_F(Publishing, RedCiGetsOneRepairAndThenAHandBack) {
  start({task("a")});
  offers("a", 1);
  ci_says(CiState::red, "expected 2, got 3");
  EXPECT_THAT(prompt("a"), HasSubstr("expected 2, got 3"));
  EXPECT_TRUE(forge_accepts(1).is_interim);
  offers("a", 1);
  ci_says(CiState::red);

  EXPECT_EQ(state("a"), TaskState::failed);
  EXPECT_EQ(forge_accepts(1).commit, "");
  EXPECT_FALSE(state().is_active());
}

TEST_F(Publishing, ARefusedPushIsRetriedAloneAndReportedAsThat) {
  start({task("a")});
  delivers("a");
  for (int refusal = 0; refusal < 3; ++refusal) {
    forge_answers({.text = "the push was refused: protected"});
    pass(10s);
  }
  EXPECT_EQ(state("a"), TaskState::proven);
  EXPECT_EQ(the("a").attempts, 1);
  EXPECT_EQ(the("a").publication.problem, "the push was refused: protected");
  EXPECT_EQ(exit_of(state()).code, Exit::needs_person);
}

TEST_F(Publishing, ARateLimitIsWaitedOut) {
  start({task("a")});
  delivers("a");
  forge_answers({ForgeTrouble::Kind::away, "limit", 10min});
  pass(9min);
  EXPECT_THAT(pending<Publish>(), IsEmpty());
  pass(1min);
  EXPECT_THAT(pending<Publish>(), SizeIs(1));
}

TEST_F(Publishing, ADependantIsStackedOnItsBlocker) {
  settings.ci_timeout = 0s;
  start({task("a"), task("b").after({"a"})});
  offers("a", 7);
  forge_accepts(7);
  delivers("b");
  const auto offer = forge_accepts(8);
  EXPECT_EQ(offer.target, "afk/night/a");
  EXPECT_THAT(offer.footings, ElementsAre(Footing{7, "base+a1"}));
}

}  // namespace
}  // namespace afk
