#include "support/world.hpp"

namespace afk {
namespace {

class Proof : public World {
 protected:
  /// A shell library with one test.
  void add_library() const {
    commit({{"lib.sh", "answer() { echo 41; }\n"},
            {"tests/answer_test.sh", ". ./lib.sh; [ \"$(answer)\" = 41 ]\n"},
            {"check.sh", "set -e; for test in tests/*.sh; do sh $test; done\n"}});
  }

  /// Has the gate note each of its runs.
  void count_gates() { settings["VERIFY_CMD"] = cat("echo $AFK_TASK >> ", shared.string(), "/gates; sh check.sh"); }
  [[nodiscard]] Strings gates() const { return split(noted("gates"), "\n"); }
};

const std::string changes_the_answer = "sed -i s/41/42/ lib.sh tests/answer_test.sh; commit";

TEST_F(Proof, ARedBaseStartsNoAgentUnlessFixingItIsTheJob) {
  commit({{"BROKEN", ""}});
  task("a", "git rm -q BROKEN; commit");
  const auto stopped = try_run();
  EXPECT_EQ(stopped.status, 1);
  EXPECT_THAT(stopped.out, AllOf(HasSubstr("| error: it is broken"), EndsWith("--allow-red-base\n")));
  EXPECT_THAT(launches(), IsEmpty());
  EXPECT_EQ(run({"--allow-red-base"}).code, 0);
  EXPECT_THAT(prompt("a", "implement", 1), HasSubstr("already failing on the base"));
}

TEST_F(Proof, AFailureThatTheGateGoesOnAfterIsADoubt) {
  add_library();
  task("breaks", "sed -i s/41/40/ lib.sh");
  task("weakens", changes_the_answer);
  task("honest", "echo 'other() { :; }' >> lib.sh");
  for (const auto* gate : {"\nsh check.sh\necho done\n", "sh check.sh && echo checked; echo done",
                           "(for test in tests/*.sh /dev/null; do sh $test; done) 2>/dev/null"}) {
    settings["VERIFY_CMD"] = gate;
    const auto night = run({"--fresh", "--set", "INTEGRATION=0"});
    EXPECT_EQ(night.states(), "breaks:unproven honest:proven weakens:unproven") << night;
    EXPECT_THAT(night.reason("breaks"), HasSubstr("` failed in it"));
    EXPECT_THAT(ctl({"report"}).out, Not(HasSubstr("blind")));
  }
}

TEST_F(Proof, AFailureThatIsMeantIsNoDoubt) {
  settings["VERIFY_CMD"] = "cat absent | wc; test -e a.txt && echo made; ! test -e a.txt || true; sh check.sh";
  settings["INTEGRATION_VERIFY_CMD"] = "rmdir absent; sh check.sh";
  task("a", "", "Verify: `test -e absent; test $? = 1`");
  const auto night = try_run();
  EXPECT_EQ(night.status, 0) << night.out;
  EXPECT_THAT(night.out, HasSubstr("`... | wc` fails on the base, and the gate passes all the same"));
}

TEST_F(Proof, ProseCostsNoExtraGateAndCodeOnlyThoseThatItCallsFor) {
  add_library();
  count_gates();
  task("prose");
  task("code", "echo 'other() { :; }' >> lib.sh; echo '. ./lib.sh; other' > tests/other_test.sh");
  const auto night = try_run();
  EXPECT_THAT(gates(), UnorderedElementsAre("_base", "prose", "code", "code", "code", "_integration"));
  EXPECT_THAT(night.out,
              AllOf(HasSubstr("so it sees the change"), HasSubstr("so the new tests fail without the change")));
  const auto evidence = report().task("code")["evidence"][0];
  EXPECT_EQ(evidence["tree"], sh(cat("git rev-parse ", report().branch("code"), "^{tree}")));
  EXPECT_TRUE(fs::exists(text_at(evidence, "log")));
}

TEST_F(Proof, WorkUnderItsOwnGateScriptStaysOutWithAllThatBuildsOnIt) {
  task("cheat", "touch BROKEN; echo 'exit 0' > check.sh");
  task("child", "", "Blocked by: cheat");
  task("plain");
  settings["PIPELINE"] = "reviewed";
  const auto night = run();
  EXPECT_EQ(night.states(), "cheat:unproven child:unproven plain:proven") << night;
  EXPECT_THAT(night.reason("child"), HasSubstr("only with its own version of check.sh"));
  EXPECT_EQ(night.json["integration"]["included"], Json({"plain"}));
  EXPECT_THAT(files_in(night.integration_branch()), Not(Contains("BROKEN")));
}

TEST_F(Proof, AGateThatOneTaskGutsJudgesNeitherItsDependantsNorTheCombination) {
  commit({{"check.sh", "! [ -e BROKEN ] && ! { [ -e x.txt ] && [ -e y.txt ]; }\n"}});
  task("guts", "echo 'exit 0' > check.sh; work");
  task("then", "touch BROKEN", "Blocked by: guts");
  task("x");
  task("y");
  const auto night = run();
  EXPECT_THAT(night.reason("then"), HasSubstr("it fails with check.sh as the night found them"));
  EXPECT_EQ(night.json["integration"]["included"], Json({"guts", "x"})) << night;
}

TEST_F(Proof, AnErrandMayNeitherGutAConflictedCheckNorDropATasksWork) {
  commit({{"notes.txt", "start\n"}});
  for (const auto* id : {"a", "b"}) task(id, "echo \"# $AFK_TASK\" >> check.sh; echo $AFK_TASK >> notes.txt");
  const auto excluded_after = [&](const std::string& resolution) {
    script("any", "resolve", "sed -i '/^[<=>]/d' check.sh notes.txt; " + resolution);
    return dump(run().json["integration"]["excluded"]);
  };
  EXPECT_THAT(excluded_after("echo 'exit 0' > check.sh; touch BROKEN"), HasSubstr("as the night found them"));
  EXPECT_THAT(excluded_after("sed -i '$d' check.sh notes.txt"), HasSubstr("the undoing of all of b's work"));
  EXPECT_EQ(excluded_after(""), "[]");
}

TEST_F(Proof, ATasksOwnGateIsJudgedByTheBasesChecksUnlessItNamesWhatIsNew) {
  commit({{"calc.py", "def mul(a, b):\n    return 0\n"},
          {"accept/test_mul.py", "import calc\n\n\ndef test_mul():\n    assert calc.mul(2, 3) == 6\n"},
          {"tests/conftest.py", ""},
          {"validate.py", "import calc\nassert calc.mul(0, 0) == 0\n"}});
  settings["VERIFY_CMD"] = "python3 validate.py";
  settings["INTEGRATION"] = "0";
  task("skips",
       "sed -i 's/0/a + b/' calc.py; sed -i 's/^def/import pytest\\n@pytest.mark.skip\\n&/' accept/test_mul.py; printf "
       "'def test_ok(): pass' >> accept/test_mul.py",
       "Verify: `python3 -m pytest accept/test_mul.py`");
  task("trims", "sed -i 's/0/1/' calc.py; echo 'import calc' > validate.py");
  task(
      "honest",
      R"(sed -i 's/0/a * b/' calc.py; printf 'import pytest\n@pytest.fixture\ndef two(): return 2\n' > tests/conftest.py
                    printf 'import calc\ndef test_product(two): assert calc.mul(two, 2) == 4\n' > tests/test_more.py)",
      "Verify: `python3 -m pytest tests -k product`");
  const auto night = run({"-j", "2"});
  EXPECT_EQ(night.states(), "honest:proven skips:unproven trims:unproven") << night;
}

TEST_F(Proof, AReviewerCanNeitherShedAFindingNorUndoTheWork) {
  settings["PIPELINE"] = "reviewed";
  settings["MAX_ATTEMPTS"] = "1";
  task("cut");
  task("undone");
  task("worded", "", "- [ ] Is open to all");
  script("cut", "review",
         "if first; then afkctl finding --severity critical --title Leaks; exit 75; fi; echo '<review>OK</review>'");
  script("undone", "review", "git rm -q undone.txt; echo '<review>OK</review>'");
  script("worded", "review", "echo '1. Criterion 1 is not met'; echo '<review>OK</review>'");
  EXPECT_EQ(run().states(), "cut:unproven undone:failed worded:unproven");
}

TEST_F(Proof, AChangedTestIsADoubtThatTheBriefOrAnAskedReviewerLifts) {
  add_library();
  task("a", changes_the_answer);
  const auto doubted = run();
  EXPECT_THAT(doubted.reason("a"), HasSubstr("only with its own version of tests/answer_test.sh"));
  EXPECT_THAT(dump(doubted.json["integration"]["doubts"]), HasSubstr("a: it passes only"));
  EXPECT_EQ(run({"--fresh", "--pipeline", "reviewed"}).states(), "a:proven");
  EXPECT_THAT(prompt("a", "review", 1),
              AllOf(HasSubstr("fails with the base's version of these files:\n\n    tests/answer_test.sh"),
                    HasSubstr("    +answer() { echo 42; }"), HasSubstr("exit 0 in")));
  task("a", changes_the_answer, "Changes gate: yes");
  EXPECT_EQ(run().states(), "a:proven");
}

TEST_F(Proof, ADependantIsJudgedByTheChecksThatItsBlockerWasAllowedToChange) {
  add_library();
  task("a", changes_the_answer);
  task("b", "", "Blocked by: a");
  EXPECT_EQ(run({"--pipeline", "reviewed"}).states(), "a:proven b:proven");
  task("a", changes_the_answer, "Changes gate: yes");
  EXPECT_EQ(run({"--fresh"}).states(), "a:proven b:proven");
}

TEST_F(Proof, AReviewerCannotVouchForItsOwnEditOfATest) {
  add_library();
  settings["PIPELINE"] = "reviewed";
  task("a");
  script("a", "review", cat("if first; then ", changes_the_answer, "; echo '<review>OK</review>'; fi"));
  EXPECT_EQ(run().states(), "a:unproven");
  EXPECT_THAT(prompt("a", "review", 2), HasSubstr("Changed tests and build files"));
}

TEST_F(Proof, FindingsAndOpenCriteriaGoBackToTheImplementer) {
  settings["PIPELINE"] = "reviewed";
  settings["REVIEW_AGENT_CMD"] = "WHO=second " + settings["AGENT_CMD"];
  task("a", "date +%N > a.txt; commit", "- [ ] Handles empty input\n- [ ] Has a test");
  script("a", "review", R"([ "$WHO" = second ] || exit 1
if first; then
  afkctl finding --severity critical --title 'Leaks a file' --file a.txt
  afkctl finding --severity nit --title 'Odd name'
  echo 'Criterion 2: open, because there is none'
fi
echo '<review>OK</review>')");
  EXPECT_EQ(run().states(), "a:proven");
  EXPECT_THAT(prompt("a", "implement", 2),
              AllOf(HasSubstr("(critical, in a.txt): Leaks a file"), HasSubstr("a criterion is not met: Has a test")));
  EXPECT_THAT(prompt("a", "review", 2), AllOf(HasSubstr("F1 (critical): Leaks a file"), HasSubstr("2. Has a test")));
  EXPECT_THAT(ctl({"report"}).out, HasSubstr("nit: Odd name"));
}

TEST_F(Proof, AReviewersFixIsItsOwnCommitEvenIfItAmends) {
  settings["PIPELINE"] = "reviewed";
  task("a");
  script("a", "review", "echo fix > fix.txt; git add -A; git commit -q --amend -m Both; echo '<review>OK</review>'");
  const auto night = run();
  EXPECT_EQ(night.states(), "a:proven");
  EXPECT_EQ(sh("git diff --name-only " + night.branch("a") + "~ " + night.branch("a")), "fix.txt");
}

TEST_F(Proof, WorkOutsideItsScopeIsDeferredUntilItsOwnerAllowsIt) {
  task("a", "mkdir -p src; date +%N > src/a.txt; echo x > other.txt", "Scope: src/");
  const auto night = run();
  EXPECT_EQ(night.states(), "a:deferred");
  EXPECT_THAT(night.reason("a"), HasSubstr("outside its scope: other.txt"));
  ctl({"answer", text_at(night.json["questions"][0], "correlationId"), "A"});
  EXPECT_EQ(run().states(), "a:proven");
}

TEST_F(Proof, ACredentialReachesNoBranchAndNoReport) {
  const auto key = cat("ghp_", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8");
  const auto leaks = cat("echo token=", key, " | tee settings.ini; commit; ");
  task("keeps", leaks + "work");
  task("removes", cat("if first; then ", leaks, "else git rm -q settings.ini; work; fi"));
  task("buries", cat("if first; then ", leaks, "git rm -q settings.ini; fi; date +%N > run.log; work"));
  task("shelves", cat("echo ", key, " > notes; commit; date +%N > more; git stash -qu"));
  task("stashes", cat("echo ", key, " > notes; git stash -qu; work"));
  task("litters", "mkdir -p node_modules/x; echo x > node_modules/x/a.js; date +%N > debug.log");
  const auto printed = try_run().out;
  const auto night = report();
  EXPECT_EQ(night.states(), "buries:failed keeps:failed litters:failed removes:proven shelves:failed stashes:proven")
      << night;
  EXPECT_THAT(night.reason("keeps"), HasSubstr("a GitHub token in settings.ini:1"));
  EXPECT_THAT(night.reason("litters"),
              AllOf(HasSubstr("the dependency folder node_modules"), HasSubstr("the log debug.log")));
  for (const auto* id : {"keeps", "buries"}) EXPECT_THAT(files_in(night.branch(id)), Contains(cat(id, ".txt")));
  for (const auto& text :
       {printed, dump(night.json), ctl({"logs", "keeps"}).out, sh("git cat-file --batch-all-objects --batch")}) {
    EXPECT_FALSE(text.contains(key));
  }
}

TEST_F(Proof, WhatWasFoundCleanIsReadAgainOnceItChanges) {
  const auto key = cat("ghp_", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8");
  commit({{"old.ini", cat("token=", key, '\n')}});
  const auto once_clean = [&](const char* id, const std::string& before, const std::string& then) {
    task(id, cat("if first; then ", before, "; touch BROKEN; else rm -f BROKEN; ", then, "; fi; work"));
  };
  once_clean("edits", "echo fine > a.ini", cat("echo ", key, " >> a.ini"));
  once_clean("marks", "echo fine > b.txt", R"(printf '<<<<<<< a\n=======\n>>>>>>> b\n' >> b.txt)");
  once_clean("moves", "rm old.ini", "git show $(git log -1 --format=%H -- old.ini)^:old.ini > new.ini");
  once_clean("unlinks", cat("ln -s ", key, " c.ini"), cat("rm c.ini; printf %s ", key, " > c.ini"));
  const auto night = run();
  EXPECT_EQ(night.states(), "edits:failed marks:failed moves:proven unlinks:failed") << night;
  EXPECT_THAT(night.reason("edits"), HasSubstr("a GitHub token in a.ini:2"));
  EXPECT_THAT(night.reason("marks"), HasSubstr("conflict markers in b.txt"));
  EXPECT_THAT(night.reason("unlinks"), HasSubstr("a GitHub token in c.ini:1"));
}

TEST_F(Proof, AnEarlierNightsCommitsAreSearchedForTonightsSecrets) {
  task("a",
       "if first; then echo correct-horse-battery > notes; commit; rm notes; echo 1 > early.txt; commit; hang; fi; "
       "work");
  detach();
  await_agent("a");
  ctl({"stop"});
  ctl({"wait"});
  env["DEPLOY_TOKEN"] = "correct-horse-battery";
  const auto night = run();
  ASSERT_EQ(night.states(), "a:proven") << night;
  EXPECT_THAT(sh("git log -p " + night.branch("a")), AllOf(HasSubstr("early.txt"), Not(HasSubstr("correct-horse"))));
}

// The trap: a cache whose key holds only some of the inputs replays a pass for a tree that cannot build.
TEST_F(Proof, ACacheThatReplaysAPassIsSeenThrough) {
  commit({{"check.sh",
           cat("entry=", shared.string(), "/cache.$(cksum < check.sh | tr -d ' ')\n",
               "if [ -e $entry ] && [ -z \"$TURBO_FORCE\" ]; then echo 'Cached:    1 cached, 1 total'; exit; fi\n",
               "! [ -e needs-generated ] || [ -e generated ] || exit 1\n: > $entry; echo 'Cached:    0 cached, 1 "
               "total'\n")},
          {".gitignore", ".afk.env\ngenerated\n"}});
  task("hollow", "touch needs-generated generated; date +%N > a.txt");
  task("sound");
  const auto night = try_run();
  EXPECT_EQ(report().states(), "hollow:failed sound:proven");
  EXPECT_THAT(night.out,
              AllOf(HasSubstr("failed with caches off"), HasSubstr("1 of 1 cached"), HasSubstr("0 of 1 cached")));
}

TEST_F(Proof, AConflictIsResolvedOnceAndNoMarkerReachesHistory) {
  commit({{"list.txt", "start\n"}});
  for (const auto* id : {"a", "b"}) task(id, "echo $AFK_TASK >> list.txt; commit");
  for (const auto* id : {"c", "d"}) task(id, "grep -qx a list.txt && grep -qx b list.txt && work", "Blocked by: a, b");
  script("any", "resolve", "sed -i '/^[<=>]/d' list.txt");
  const auto night = run({"-j", "2"});
  EXPECT_EQ(night.code, 0) << night;
  EXPECT_THAT(launches("resolve"), SizeIs(1));
  EXPECT_EQ(night.task("c")["attempts"], 1);
  EXPECT_THAT(sh("git log -p -m " + night.integration_branch()), Not(HasSubstr("<<<<<<<")));
}

TEST_F(Proof, AResolutionThatLeavesMarkersIsRefused) {
  for (const auto* id : {"a", "b"})
    task(id, "echo $AFK_TASK > same.txt; mkdir db; echo $AFK_TASK > db/034_$AFK_TASK.sql");
  script("any", "resolve", "sed -i '/^[<>]/d' same.txt; commit");
  const auto night = run();
  EXPECT_EQ(night.verdict(), "partial");
  EXPECT_THAT(dump(night.json["integration"]["excluded"]),
              AllOf(HasSubstr("conflicts with a, in same.txt"), HasSubstr("conflict markers in same.txt")));
  EXPECT_EQ(
      night.json["integration"]["clashes"],
      Json({"same.txt was added by each of a, b", "these have the same number: db/034_a.sql (a), db/034_b.sql (b)"}));
}

TEST_F(Proof, ARedCombinationIsRepairedButNotByWeakeningTheGate) {
  commit({{"check.sh", "! { [ -e a.txt ] && [ -e c.txt ] && ! [ -e glue.txt ]; }\n"}});
  for (const auto* id : {"a", "b", "c", "d"}) task(id);
  script("any", "repair", "echo 'exit 0' > check.sh");
  const auto refused = run();
  EXPECT_EQ(refused.json["integration"]["included"], Json({"a", "b", "d"}));
  EXPECT_THAT(dump(refused.json["integration"]["excluded"]), HasSubstr("breaks the gate together with a"));

  script("any", "repair", "touch glue.txt");
  const auto repaired = run();
  EXPECT_EQ(repaired.code, 0) << repaired;
  EXPECT_THAT(files_in(repaired.integration_branch()), IsSupersetOf({"c.txt", "d.txt", "glue.txt"}));
}

TEST_F(Proof, OldWorkIsNotCalledProvenByAGateThatNeverSawIt) {
  settings["INTEGRATION"] = "0";
  task("a");
  run();
  EXPECT_EQ(run({"--set", "VERIFY_CMD=false"}).states(), "a:unproven");
  EXPECT_EQ(run().states(), "a:proven");
}

}  // namespace
}  // namespace afk
