#include "model/cargo.hpp"
#include "night.hpp"
#include "report/session_text.hpp"

namespace afk {
namespace {

constexpr const char* approval = "<review>OK</review>";

TaskSpec slice(const std::string& id, Strings scope = {}, Strings blockers = {}, Strings criteria = {}) {
  return {.id = id,
          .title = id,
          .brief = id,
          .blocked_by = std::move(blockers),
          .scope = scope.empty() ? Strings{id} : std::move(scope),
          .criteria = std::move(criteria)};
}

class Auto : public Night {
 protected:
  Auto() {
    settings.pipeline = "autocomplete";
    settings.jobs = 10;
  }

  void specify(const std::string& id = "goal") {
    agent_says(id, "The spec.");
    agent_says(id, "Decision coverage: CLEAR");
    agent_says(id, "Tempered.");
  }

  void define(const std::vector<TaskSpec>& slices, const std::string& id = "goal") {
    ASSERT_EQ(attempt(id).stage, "define");
    for (const auto& spec : slices) feed(SliceProposed{index_of(id), spec});
    agent_says(id, "Sliced.");
  }

  void plan(const std::vector<TaskSpec>& slices) {
    start({task("goal")});
    specify();
    define(slices);
    agent_says("goal", approval);
  }

  /// From the last slice to the review.
  void prove(const std::string& id = "goal") {
    gate_passes(id);
    agent_says(id, "Nothing to polish.");
  }

  void reach_the_review() {
    plan({slice("a")});
    delivers("a");
    prove();
  }

  void seal(const std::string& id = "goal") {
    prove(id);
    agent_says(id, approval);
  }

  void finds(const std::string& title, const std::string& owner = "", Severity severity = Severity::important,
             const std::string& same_as = "") {
    feed(FindingFiled{index_of("goal"), {.severity = severity, .title = title, .owner = owner}, same_as});
  }

  void send_back(const std::string& title, const std::string& same_as = "") {
    finds(title, "", Severity::important, same_as);
    agent_says("goal", "Not yet.");
  }

  void correct() {
    agent_commits("goal", "I tried a lock.");
    gate_passes("goal");
  }

  const Decision& ask(Gate gate, const std::string& pick) {
    feed(Asked{{.task = index_of("goal"),
                .title = "Which?",
                .options = {{"A", "one"}, {"B", "two"}},
                .pick = pick,
                .gate = gate}});
    return state().decisions.back();
  }

  void with_continuations(const Strings& ids) {
    start({task("goal")});
    specify();
    for (const auto& id : ids) feed(SliceProposed{0, slice(id), true});
    define({slice("a")});
    agent_says("goal", approval);
    delivers("a");
  }
};

TEST_F(Auto, GoesThroughTheWholeArcToAGo) {
  plan({slice("a"), slice("b", {}, {"a"})});
  EXPECT_EQ(the("goal").plan.slices_left(), 2);
  EXPECT_THAT(prompt("a"), HasSubstr("The spec."));
  delivers("a");
  EXPECT_EQ(attempt("b").start_commit, "base+a1");
  delivers("b");
  EXPECT_EQ(running(), "goal:prove");
  seal();

  EXPECT_THAT(the("goal").reason, StartsWith("GO: "));
  gate_passes("_integration");
  EXPECT_EQ(cargo_of(state()).commit, "base+a1+b1");
  EXPECT_THAT(report_text(state(), now),
              AllOf(HasSubstr("The spec."), HasSubstr("2 of 2 built"), EndsWith("afkctl ship\n")));
}

TEST_F(Auto, ClarifyMustEndClear) {
  start({task("goal")});
  agent_says("goal", "The spec.");
  agent_says("goal", "Decision coverage: CLEAR\nMostly.");
  EXPECT_EQ(running(), "goal:clarify");
}

TEST_F(Auto, MissingInputStopsWithItsExactWords) {
  start({task("goal")});
  agent_says("goal", "Missing input: the file schema.sql");
  EXPECT_EQ(state("goal"), TaskState::deferred);
  EXPECT_THAT(the("goal").reason, HasSubstr("Missing input: the file schema.sql"));
}

TEST_F(Auto, SlicesOfAPlannerThatCrashedDoNotCount) {
  start({task("goal")});
  specify();
  feed(SliceProposed{0, slice("half")});
  agent_ends("goal", {.ending = Ending::failed});
  define({slice("a")});
  EXPECT_EQ(the("goal").plan.slices.size(), 1);
}

TEST_F(Auto, BuildsTheLargestDisjointSetAndRecomputesAsEachEnds) {
  plan({slice("wide", {"src"}), slice("x", {"src/x"}), slice("y", {"src/y"}), slice("docs")});
  EXPECT_EQ(running(), "x:implement y:implement docs:implement");
  delivers("x");
  EXPECT_EQ(running(), "y:implement docs:implement");
  delivers("y");
  EXPECT_EQ(running(), "docs:implement wide:implement");
}

TEST_F(Auto, MaxParallelBoundsTheSlices) {
  settings.max_parallel = 2;
  plan({slice("a"), slice("b"), slice("c")});
  EXPECT_EQ(running(), "a:implement b:implement");
  delivers("b");
  EXPECT_EQ(running(), "a:implement c:implement");
}

TEST_F(Auto, ASliceIsChargedOnceAndOnlyWhenGreen) {
  plan({slice("a"), slice("b")});
  agent_commits("a");
  gate_fails("a");
  EXPECT_EQ(the("goal").plan.slices_left(), 2);
  delivers("a");
  restart();
  EXPECT_EQ(the("goal").plan.slices_left(), 1);
}

TEST_F(Auto, TheWholeIsInspectedOnceItIsBuiltAndBeforeItIsGated) {
  plan({slice("a"), slice("b")});
  delivers("a");
  EXPECT_TRUE(the("goal").work.inspection.is_owed);
  EXPECT_EQ(the("goal").branch().wanted, "base+a1");
  agent_commits("b");
  next_inspection.forbidden = {"a log"};
  gate_passes("b");
  EXPECT_EQ(running(), "goal:implement");
  EXPECT_THAT(prompt("goal"), HasSubstr("a log"));
}

TEST_F(Auto, WorkThatANightLeftUninspectedIsInspectedByTheNext) {
  plan({slice("a"), slice("b")});
  delivers("a");
  auto& left = precedents["goal"].progress = the("goal");
  left.plan.slices.pop_back();
  next_inspection.forbidden = {"a log"};
  start({task("goal")});
  EXPECT_EQ(running(), "goal:implement");
  EXPECT_THAT(prompt("goal"), HasSubstr("a log"));
}

TEST_F(Auto, ACredentialInTheWholeReachesNeitherItsBranchNorASlice) {
  plan({slice("a"), slice("b", {}, {"a"})});
  restart_with([](State& record) { record.tasks[0].work.inspection.forbidden = {"a key"}; });
  agent_commits("a");
  next_inspection = {.forbidden = {"a key"}, .redacted = "blanked"};
  gate_passes("a");
  EXPECT_EQ(the("goal").branch().wanted, "blanked");
  EXPECT_EQ(attempt("b").start_commit, "blanked");
}

TEST_F(Auto, AnEditByPolishOrTheReviewerVoidsTheProof) {
  plan({slice("a")});
  delivers("a");
  gate_passes("goal");
  agent_commits("goal");
  EXPECT_EQ(running(), "goal:prove");
  gate_passes("goal");
  agent_commits("goal", approval);
  EXPECT_EQ(running(), "goal:prove");
}

TEST_F(Auto, AFindingGoesToItsOwnerAndOnlyWhatItAffectsRunsAgain) {
  reach_the_review();
  finds("A slice is missing", "define");
  agent_says("goal", "No.");
  EXPECT_THAT(prompt("goal"), HasSubstr("A slice is missing"));

  define({slice("b")});
  agent_says("goal", approval);
  delivers("b");
  gate_passes("goal");
  EXPECT_EQ(running(), "goal:review");
  EXPECT_EQ(the("goal").runs.at("spec"), 1);
  EXPECT_EQ(the("a").attempts, 1);
}

TEST_F(Auto, AnOpenFindingBeatsAClaimedApproval) {
  reach_the_review();
  finds("It leaks");
  agent_says("goal", approval);
  EXPECT_EQ(running(), "goal:implement");
}

TEST_F(Auto, ThreeCorrectionsExhaustAFindingThoughItMovesOrIsReworded) {
  reach_the_review();
  send_back("A race at line 10");
  correct();
  send_back("A race at line 14");
  EXPECT_THAT(prompt("goal"), HasSubstr("I tried a lock."));
  correct();
  send_back("Two threads collide", "F1");
  correct();
  send_back("Two threads collide");

  EXPECT_EQ(state("goal"), TaskState::unproven);
  EXPECT_THAT(the("goal").reason, StartsWith("NO-GO: "));
  EXPECT_THAT(the("goal").setbacks.at(0).dead_ends, SizeIs(3));
  EXPECT_EQ(cargo_of(state()).commit, "");
}

TEST_F(Auto, ADifferentFindingHasItsOwnBudgetUntilTheRoundsAreUsedUp) {
  reach_the_review();
  int rounds = 0;
  for (; running() == "goal:review"; ++rounds) {
    send_back(cat("Fault ", static_cast<char>('a' + rounds)));
    if (running() == "goal:implement") correct();
  }
  EXPECT_EQ(rounds, 20);
  EXPECT_EQ(state("goal"), TaskState::unproven);
}

TEST_F(Auto, SuggestionsAndNitsProlongNothing) {
  reach_the_review();
  finds("Rename it", "", Severity::suggestion);
  finds("A comma", "", Severity::nit);
  agent_says("goal", approval);
  EXPECT_EQ(state("goal"), TaskState::proven);
}

TEST_F(Auto, ReslicingIsFoldedInUnlessItChangesTheCriteria) {
  start({task("goal")});
  specify();
  define({slice("all", {}, {}, {"It parses", "It prints"})});
  agent_says("goal", "Too large.");
  define({slice("a", {}, {}, {"It parses."}), slice("b", {}, {}, {"it prints"})});
  EXPECT_EQ(running(), "goal:vet");

  agent_says("goal", "Still too large.");
  define({slice("a", {}, {}, {"It parses"})});
  EXPECT_EQ(running(), "goal:clarify");
  EXPECT_THAT(prompt("goal"), HasSubstr("it prints"));
}

TEST_F(Auto, ASliceThatFailsGoesBackToBeCutAnew) {
  settings.max_attempts = 1;
  plan({slice("a")});
  agent_commits("a");
  gate_fails("a", "no such column");
  EXPECT_EQ(running(), "goal:define");
  EXPECT_THAT(prompt("goal"), HasSubstr("no such column"));
}

TEST_F(Auto, AStageThatIsSpentNeedsFreshApproval) {
  own_pipeline = R"(stages:
    - {name: implement, prompt: implement}
    - {name: gate, kind: gate, findings: implement}
    - {name: trial, kind: gate, command: ./paid-trial, once: true, findings: implement})";
  start({task("goal")});
  delivers("goal");
  gate_fails("goal");
  delivers("goal");
  EXPECT_EQ(state("goal"), TaskState::deferred);
  EXPECT_EQ(the("goal").runs.at("trial"), 1);
  EXPECT_EQ(state().decisions.at(0).title, "Run trial again?");
}

TEST_F(Auto, AllowedAndRecommendedQuestionsResolveAndAreJournalled) {
  start({task("goal")});
  for (const auto gate : {Gate::advisory, Gate::validating, Gate::blocking}) {
    EXPECT_EQ(ask(gate, "B").verb, "B");
    EXPECT_THAT(state().journal.back().rationale, HasSubstr("takes its recommendation"));
  }
  EXPECT_FALSE(the("goal").parked);
}

TEST_F(Auto, EscalatingAndUnrecommendedQuestionsGoToTheOwner) {
  settings.allow_gates = {"advisory", "validating", "blocking", "escalating"};
  start({task("goal")});
  feed(ReachChanged{{.telegram = true}});
  EXPECT_EQ(ask(Gate::escalating, "A").status, DecisionStatus::pending);
  EXPECT_EQ(ask(Gate::blocking, "").status, DecisionStatus::pending);
  EXPECT_TRUE(the("goal").parked);
}

TEST_F(Auto, AnOpenValidatingQuestionLetsWorkGoOnButHoldsTheSeal) {
  settings.allow_gates = {"advisory"};
  reach_the_review();
  feed(ReachChanged{{.telegram = true}});
  ask(Gate::validating, "A");
  agent_says("goal", approval);
  EXPECT_EQ(state("goal"), TaskState::waiting);

  feed(Answered{0, "A", "A"});
  EXPECT_EQ(state("goal"), TaskState::proven);
}

TEST_F(Auto, AGoOpensEachContinuationOnceUpToTheCap) {
  settings.continue_sequence = true;
  settings.max_workspaces = 2;
  with_continuations({"second", "third"});
  seal();
  restart();
  EXPECT_EQ(running(), "second:spec");
  EXPECT_EQ(attempt("second").start_commit, "base+a1");

  specify("second");
  define({slice("b")}, "second");
  agent_says("second", approval);
  delivers("b");
  seal("second");
  gate_passes("_integration");
  EXPECT_THAT(report_text(state(), now),
              AllOf(HasSubstr("workspace 2 of at most 2; not opened: third"),
                    HasSubstr("Sealed, and not shipped: goal, second"), EndsWith("afkctl ship\n")));
}

TEST_F(Auto, WithoutContinueSequenceAGoEndsIt) {
  with_continuations({"second"});
  seal();
  EXPECT_EQ(running(), "_integration:gate");
}

TEST_F(Auto, ALostDocumentReopensItsStageAndIsReported) {
  start({task("goal")});
  specify();
  restart_with([](State& record) { record.tasks[0].plan.documents.pop_back(); });
  agent_ends("goal", {.ending = Ending::interrupted});
  EXPECT_EQ(running(), "goal:temper");
  EXPECT_EQ(state().journal.back().title, "Lost: the document of temper");
}

TEST_F(Auto, LostEvidenceIsGatheredAgain) {
  reach_the_review();
  restart_with([](State& record) { record.attempts.erase(record.tasks[0].evidence.front().attempt); });
  agent_says("goal", approval);
  EXPECT_EQ(running(), "goal:prove");
}

TEST_F(Auto, LostCommitsAreBuiltAgainFromTheSamePlan) {
  reach_the_review();
  feed(CommitsLost{{"base+a1"}});
  agent_ends("goal", {.ending = Ending::interrupted});
  EXPECT_EQ(running(), "a-2:implement");
  EXPECT_THAT(state().journal.front().title, HasSubstr("Lost: the commit"));
}

TEST_F(Auto, ShipOnlyAsksUntilItsOwnerSaysGo) {
  charter.asks_to_ship = true;
  reach_the_review();
  feed(ReachChanged{{.telegram = true}});
  agent_says("goal", approval);
  gate_passes("_integration");
  ASSERT_THAT(state().decisions, SizeIs(1));
  EXPECT_THAT(state().decisions[0].context, HasSubstr("fast-forward main"));
  EXPECT_THAT(pending<Ship>(), IsEmpty());

  feed(Answered{0, "GO", "GO", Via::button});
  ASSERT_THAT(pending<Ship>(), SizeIs(1));
  feed(Shipped{pending<Ship>()[0].first, "shipped"});
  EXPECT_EQ(state().session.status, SessionStatus::completed);
}

TEST_F(Auto, SilenceShipsNothing) {
  charter.asks_to_ship = true;
  reach_the_review();
  feed(ReachChanged{{.telegram = true}});
  agent_says("goal", approval);
  gate_passes("_integration");
  pass(3h);
  EXPECT_EQ(state().session.status, SessionStatus::completed);
  EXPECT_THAT(pending<Ship>(), IsEmpty());
}

TEST_F(Auto, AnExhaustedFindingThatALaterReviewOverlooksIsStillANoGo) {
  reach_the_review();
  for (int round = 0; round < 4; ++round) {
    if (round == 3) finds("Another");
    send_back("It leaks");
    correct();
  }
  agent_says("goal", approval);
  EXPECT_THAT(the("goal").reason, AllOf(StartsWith("NO-GO: "), HasSubstr("It leaks")));
}

TEST_F(Auto, WhatASliceFindsIsPutBeforeTheReviewer) {
  plan({slice("a")});
  feed(FindingFiled{index_of("a"), {.title = "The schema is wrong"}});
  delivers("a");
  agent_says("goal", "I cannot mend that.");
  prove();
  EXPECT_THAT(prompt("goal"), HasSubstr("The schema is wrong"));
}

TEST_F(Auto, AFindingOfARunThatWasCutOffStillCountsAlsoInALaterSession) {
  start({task("goal")});
  specify();
  define({slice("a")});
  finds("A slice is missing");
  agent_ends("goal", {.ending = Ending::interrupted});
  precedents["goal"] = {.progress = the("goal")};
  start({task("goal")});

  agent_says("goal", approval);
  EXPECT_EQ(running(), "goal:define");
}

TEST_F(Auto, AFindingForALaterPlannerWaitsForIt) {
  start({task("goal")});
  finds("Keep the migration apart", "define");
  specify();
  EXPECT_EQ(running(), "goal:define");
  EXPECT_THAT(prompt("goal"), HasSubstr("Keep the migration apart"));
}

TEST_F(Auto, AContinuationsOwnComeBeforeThoseThatItWasHanded) {
  settings.continue_sequence = true;
  with_continuations({"second", "third"});
  seal();
  specify("second");
  feed(SliceProposed{index_of("second"), slice("between"), true});
  define({slice("b")}, "second");
  EXPECT_THAT(the("second").plan.continuations,
              ElementsAre(Field(&TaskSpec::id, "between"), Field(&TaskSpec::id, "third")));
}

}  // namespace
}  // namespace afk
