#include "support/model_server.hpp"
#include "support/phone.hpp"

namespace afk {
namespace {

class Objective : public PhoneWorld {
 protected:
  Objective() {
    script("any", "spec", "echo 'Two text files exist.'");
    script("any", "clarify", "echo 'Decision coverage: CLEAR'");
    script("any", "temper", "echo 'It holds.'");
    script("any", "define",
           "afkctl add --id one --title One --scope one.txt && afkctl add --id two --title Two --scope two.txt");
    script("any", "vet", "echo '<review>OK</review>'");
  }

  Report pursue(Strings options = {}) const {  // NOLINT(*-nodiscard)
    save_settings();
    options.insert(options.begin(), {"auto", "Write two files"});
    return report(std::move(options));
  }

  [[nodiscard]] std::string main_files() const { return sh("git ls-tree --name-only main | grep txt | xargs"); }
};

TEST_F(Objective, BecomesSealedSlicesThatOnlyALiteralGoShips) {
  const auto done = pursue();
  ASSERT_EQ(done.states(), "objective:proven one:proven two:proven") << done;
  EXPECT_EQ(done.task("objective")["plan"]["documents"][0]["text"], "Two text files exist.");

  for (const auto* word : {"go\n", "GO ahead\n", "yes\n", ""}) {
    const auto asked = ctl({"ship"}, word);
    EXPECT_EQ(asked.status, 1) << word;
    EXPECT_THAT(asked.out, HasSubstr("A GO will fast-forward main"));
  }
  EXPECT_EQ(main_files(), "");
  EXPECT_EQ(sh("git status --porcelain"), "");

  EXPECT_EQ(ctl({"ship"}, "GO\n").status, 0);
  EXPECT_EQ(main_files(), "one.txt two.txt");
  EXPECT_EQ(sh("cat one.txt; git status --porcelain"), "one");
  EXPECT_THAT(ctl({"ship"}, "GO\n").err, HasSubstr("already shipped"));
}

TEST_F(Objective, WhatOnlyALaterSliceAllowedItselfDoesNotReachTheWhole) {
  script("any", "define",
         "afkctl add --id one --title One && afkctl add --id two --title Two --blocked-by one --brief 'Use run.log'");
  script("two", "implement", "echo noise > run.log; commit; rm run.log; work");
  const auto done = pursue();
  ASSERT_EQ(done.states(), "objective:proven one:proven two:proven") << done;
  EXPECT_NE(sh(cat("git log --full-history ", done.branch("two"), " -- run.log")), "");
  EXPECT_EQ(sh(cat("git log --full-history ", done.branch("objective"), " -- run.log")), "");
}

TEST_F(Objective, ASliceDoesNotBringBackHistoryThatTheWholeHasDropped) {
  script("any", "define",
         "first && exec afkctl add --id early --title Early; afkctl add --id one --title One --scope one.txt,run.log; "
         "afkctl add --id two --title Two --scope two.txt; afkctl add --id last --title Last --blocked-by one,two");
  script(
      "any", "polish",
      "echo noise > run.log; commit; afkctl finding --stage define --severity important --title 'Slices are missing'");
  script("one", "implement", "rm run.log; work");
  script("two", "implement", "pause; work");
  script("last", "implement", "hang");
  save_settings();
  ASSERT_EQ(ctl({"auto", "Write two files", "--detach"}).status, 0);
  const auto files_of_the_whole = [&] {
    return sh("git ls-tree --name-only $(git branch --list 'afk/*/objective') 2>&1 || true");
  };
  await("the first slice", [&] { return files_of_the_whole().contains("one.txt"); });
  release("two");
  await("the second slice", [&] { return files_of_the_whole().contains("two.txt"); });
  EXPECT_EQ(sh("git log --full-history $(git branch --list 'afk/*/objective') -- run.log"), "");
}

TEST_F(Objective, ALateRoundOfALoopHasItsHistorySearchedLikeTheFirst) {
  settings["PIPELINE"] = "loop";
  task("a",
       "if first; then work; else echo noise > run.log; commit; rm run.log; echo 2 > second.txt; commit; "
       "echo '<promise>NO MORE TASKS</promise>'; fi");
  const auto night = run();
  ASSERT_EQ(night.states(), "a:proven") << night;
  EXPECT_THAT(files_in(night.branch("a")), IsSupersetOf({"a.txt", "second.txt"}));
  EXPECT_EQ(sh(cat("git log --full-history ", night.branch("a"), " -- run.log")), "");
}

TEST_F(Objective, ShipRefusesChangesInTheWayAndABaseThatHasMoved) {
  ASSERT_EQ(pursue().code, 0);
  write_file(repo / "one.txt", "mine\n");
  EXPECT_THAT(ctl({"ship"}, "GO\n").err, HasSubstr("are in the way"));
  EXPECT_EQ(read_file(repo / "one.txt"), "mine\n");

  commit({});
  EXPECT_THAT(ctl({"ship"}, "GO\n").err, HasSubstr("main has moved"));
  EXPECT_EQ(main_files(), "one.txt");
}

TEST_F(Objective, ShipNeverDropsWhatTheBaseGainedBetweenTwoSessions) {
  settings["INTEGRATION"] = "0";
  ASSERT_EQ(pursue().code, 0);
  commit({{"mine.txt", ""}});
  pursue();
  sh("git switch -qc elsewhere");
  EXPECT_THAT(ctl({"ship"}, "GO\n").err, HasSubstr("main has moved"));
  EXPECT_EQ(main_files(), "mine.txt");
}

TEST_F(Objective, ASliceThatIsCutAnewDoesNotSpendAStageTwice) {
  settings["MAX_ATTEMPTS"] = "1";
  write_file(repo / ".afk/pipelines/quick.yaml",
             "stages: [{name: implement, prompt: implement, once: true}, {name: gate, kind: gate}]");
  script("any", "define", "afkctl add --id one --title One");
  script("one", "implement", "touch BROKEN; commit");
  EXPECT_EQ(pursue().states(), "objective:deferred one:failed one-2:deferred");
  EXPECT_THAT(launches(), SizeIs(1));
}

TEST_F(Objective, TheShipOptionOnlyBringsUpTheQuestion) {
  save_settings();
  const auto declined = ctl({"auto", "Write two files", "--ship"});
  EXPECT_EQ(declined.status, 0);
  EXPECT_THAT(declined.out, HasSubstr("Type GO"));
  EXPECT_EQ(main_files(), "");

  EXPECT_EQ(ctl({"auto", "Write two files", "--ship"}, "GO\n").status, 0);
  EXPECT_EQ(main_files(), "one.txt two.txt");
  EXPECT_THAT(launches(), SizeIs(2));
}

TEST_F(Objective, AGoFromTelegramMustBeLiteralToo) {
  connect();
  pursue({"--ship", "--detach"});
  await_message("A GO will");
  say("ok, go ahead");
  await_message("not a clear answer");
  EXPECT_EQ(main_files(), "");

  say("GO");
  EXPECT_EQ(report({"wait"}).code, 0);
  EXPECT_EQ(main_files(), "one.txt two.txt");
}

TEST_F(Objective, TheSentinelIsHonouredAndOnlyParallelRewritesIt) {
  const auto before =
      cat("# mine\r\nmax_slices: 1\r\nmax_parallel:  1  # few\r\nnotify: \"touch ", shared.string(), "/told\"\r\n");
  write_file(repo / ".devrites/AFK", before);
  script("one", "implement", "pause; work");
  script("two", "implement", "pause; work");
  pursue({"--detach"});
  await_agent("one");
  EXPECT_EQ(report().task("two")["state"], "pending");
  ctl({"stop"});
  await("the notice", [&] { return fs::exists(shared / "told"); });
  EXPECT_EQ(read_file(repo / ".devrites/AFK"), before);

  pursue({"--parallel", "5", "--detach"});
  await_agent("one");
  await_agent("two");
  release("one");
  release("two");
  EXPECT_EQ(report({"wait"}).code, 0);
  EXPECT_EQ(read_file(repo / ".devrites/AFK"), replace_all(before, "  1  #", "  5  #"));
  EXPECT_THAT(launches("spec"), SizeIs(1));
}

TEST_F(Objective, AMalformedSentinelStopsItAndItsCapsApply) {
  save_settings();
  write_file(repo / ".devrites/AFK", "allow_gates: [advisory]\nmax_parallel: many\n");
  EXPECT_THAT(ctl({"auto", "Write"}).err, HasSubstr(".devrites/AFK:2: max_parallel"));
  write_file(repo / ".devrites/AFK", "max_cost_usd: 5\n");
  EXPECT_THAT(ctl({"auto", "Write"}).err, HasSubstr("could not bind"));
  EXPECT_THAT(launches("spec"), IsEmpty());
}

TEST_F(Objective, ARecommendationIsTakenButARiskGoesToTheOwner) {
  script("any", "clarify", R"(
    if first; then
      afkctl ask --gate blocking --title Format --context c --options 'A:CSV (Recommended);B:XML' > $S/format
      afkctl ask --gate advisory --risk irreversible --title 'Drop it' --context c --options 'A:drop;B:keep' --mypick A
    else echo 'Decision coverage: CLEAR'; fi)");
  const auto first = pursue();
  ASSERT_EQ(first.states(), "objective:deferred") << first;
  EXPECT_EQ(parse_json(noted("format")).value()["verb"], "A");

  EXPECT_THAT(ctl({"answer", text_at(first.json["questions"][1], "correlationId"), "B"}).out,
              HasSubstr("afkctl auto 'Write two files'"));
  EXPECT_EQ(pursue().code, 0);
  EXPECT_THAT(prompt("one", "implement", 1), HasSubstr("B (keep)"));
}

TEST_F(Objective, OnlyThePlannerAddsSlices) {
  script("one", "implement", "afkctl add --id more --title More 2> $S/refusal; work");
  EXPECT_EQ(pursue().states(), "objective:proven one:proven two:proven");
  EXPECT_THAT(noted("refusal"), HasSubstr("only a planning stage"));
}

TEST_F(Objective, ASequenceGoesOnAcrossACrashAndALaterSession) {
  settings["CONTINUE_SEQUENCE"] = "1";
  settings["MAX_WORKSPACES"] = "2";
  script("objective", "define",
         "afkctl add --id one --title One; for id in second third; do afkctl add --continuation --id $id --title $id; "
         "done");
  script("second", "define", "pause; afkctl add --id two --title Two");
  script("third", "define", "afkctl add --id three --title Three");
  pursue({"--detach"});
  await_agent("second");
  crash_daemon();
  release("second");
  EXPECT_EQ(report({"wait"}).states(), "objective:proven one:proven second:proven two:proven");

  settings["MAX_WORKSPACES"] = "3";
  EXPECT_EQ(pursue().code, 0);
  EXPECT_THAT(launches("spec"), ElementsAre("objective", "second", "third"));
  ctl({"ship"}, "GO\n");
  EXPECT_EQ(main_files(), "one.txt three.txt two.txt");
}

TEST_F(Objective, WorkThatIsLostWhileTheDaemonIsDownIsReportedAndRedone) {
  script("any", "implement", "echo > ${AFK_TASK%-*}.txt; commit");
  script("any", "review", "if first; then hang; fi; echo '<review>OK</review>'");
  pursue({"--detach"});
  await_agent("objective");
  ctl({"shutdown"});
  remove_tree(state / "vaults");

  const auto done = report({"wait"});
  ASSERT_EQ(done.task("objective")["state"], "proven") << done;
  EXPECT_THAT(files_in(done.integration_branch()), IsSupersetOf({"one.txt", "two.txt"}));
  EXPECT_THAT(ctl({"report"}).out, HasSubstr("Lost: the commit"));
  EXPECT_THAT(launches("spec"), SizeIs(1));
}

TEST_F(Objective, AProjectsOwnPipelineStartsFromABuiltInOne) {
  const auto builtin = ctl({"pipeline", "show", "loop"}).out;
  write_file(repo / ".afk/pipelines/mine.yaml", builtin + "    timout: 5m\n");
  task("a", "date +%N >> a.txt; commit; first || echo '<promise>NO MORE TASKS</promise>'");
  EXPECT_THAT(try_run({"--pipeline", "mine"}).err,
              HasSubstr(cat("mine.yaml:", std::ranges::count(builtin, '\n') + 1, ": a stage has no \"timout\"")));

  write_file(repo / ".afk/pipelines/mine.yaml", builtin + "    timeout: 5m\n");
  const auto done = run({"--pipeline", "mine"});
  EXPECT_THAT(done.reason("a"), HasSubstr("after 2 rounds"));
  EXPECT_EQ(done.code, 0);
}

using ClaudesObjective = ClaudeWorld;

TEST_F(ClaudesObjective, GoesThroughTheWholeArc) {
  save_settings();
  const auto text = [](const char* words) { return Json{{"text", words}}; };
  const auto command = [](const char* line) { return Json{{"shell", line}}; };
  model_says({text("A greeting exists."), text("Decision coverage: CLEAR"), text("It holds."),
              command("afkctl add --id hello --title Hello --scope hello.txt"), text("One slice."),
              text("<review>OK</review>"), command("echo hello > hello.txt"), text("Written."),
              text("Nothing to polish."), text("<review>OK</review>")});

  const auto done = report({"auto", "Greet", "--max-cost", "5"});

  ASSERT_EQ(done.states(), "objective:proven hello:proven") << done;
  EXPECT_EQ(ctl({"ship"}, "GO\n").status, 0);
  EXPECT_EQ(read_file(repo / "hello.txt"), "hello\n");
}

}  // namespace
}  // namespace afk
