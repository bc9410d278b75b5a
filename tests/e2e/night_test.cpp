#include <csignal>

#include "support/world.hpp"

namespace afk {
namespace {

using Night = World;

TEST_F(Night, StacksDependantsOnTheirBlockersAndGatesThemTogether) {
  task("a");
  task("b", "", "Blocked by: a");
  task("c", "", "Blocked by: a");
  task("d", "test -e b.txt && test -e c.txt && work", "Blocked by: b, c");
  const auto night = run({"-j", "3"});
  EXPECT_EQ(night.states(), "a:proven b:proven c:proven d:proven") << night;
  EXPECT_EQ(night.code, 0);
  EXPECT_EQ(night.verdict(), "green");
  EXPECT_THAT(files_in(night.branch("b")), AllOf(Contains("a.txt"), Not(Contains("c.txt"))));
  EXPECT_THAT(files_in(night.integration_branch()), IsSupersetOf({"a.txt", "b.txt", "c.txt", "d.txt"}));
  EXPECT_EQ(night.task("d")["commit"], sh("git rev-parse " + night.branch("d")));
  EXPECT_EQ(sh("git log --format='%an %ce' main.." + night.integration_branch() + " | sort -u"),
            "Test User test@example.invalid");
  EXPECT_THAT(prompt("d", "implement", 1), AllOf(HasSubstr("sh check.sh"), HasSubstr("b.txt"), HasSubstr("# Task d")));
}

TEST_F(Night, TheReportEndsWithACommandThatMergesTheWork) {
  task("a");
  task("b", "touch BROKEN; date +%N > b.txt; commit");
  const auto night = try_run();
  EXPECT_EQ(night.status, 1);
  EXPECT_EQ(first_line(night.err), "Needs you: b failed");
  EXPECT_THAT(night.out, AllOf(HasSubstr("implement: attempt 2 of 2"), HasSubstr("| error: it is broken"),
                               HasSubstr("green for 1 of 2 tasks (a)")));
  EXPECT_THAT(night.out, EndsWith(ctl({"report"}).out));
  sh(cat(last_line(night.out)));
  EXPECT_THAT(files_in("main"), AllOf(Contains("a.txt"), Not(Contains("BROKEN"))));
}

TEST_F(Night, ARetrySeesTheFailureAndItsEarlierCommits) {
  task("a", "if first; then touch BROKEN; commit; else git rm -q BROKEN; work; fi");
  const auto night = run();
  EXPECT_EQ(night.states(), "a:proven") << night;
  EXPECT_EQ(night.task("a")["attempts"], 2);
  EXPECT_THAT(prompt("a", "implement", 2), AllOf(HasSubstr("error: it is broken"), HasSubstr("Work on a")));
  EXPECT_THAT(ctl({"logs", "a"}).out,
              AllOf(HasSubstr("== gate 1"), HasSubstr("error: it is broken"), EndsWith(night.reason("a") + '\n')));
}

TEST_F(Night, NothingThatTheAgentLeftOutsideItsCommitHelpsTheGate) {
  commit({{".gitignore", ".afk.env\ncure\n"},
          {"check.sh",
           "! [ -e BROKEN ] || [ -e cure ] || [ -e ~/cure ] || [ -e /tmp/cure ] || [ -e .git/cure ] || git config "
           "cure.it\n"}});
  task("a",
       "touch BROKEN cure ~/cure /tmp/cure .git/cure; git config cure.it 1; git config --global cure.it 1; commit");
  task("b",
       "touch BROKEN; commit; git update-index --skip-worktree BROKEN; git update-index --assume-unchanged check.sh; "
       "touch cure");
  settings["MAX_ATTEMPTS"] = "1";
  EXPECT_EQ(run().states(), "a:failed b:failed");
}

TEST_F(Night, UncommittedWorkIsCommittedAndJudged) {
  task("a", "echo text > 'new file.txt'");
  const auto night = run();
  EXPECT_EQ(night.states(), "a:proven") << night;
  EXPECT_THAT(files_in(night.branch("a")), Contains("new file.txt"));
}

TEST_F(Night, TheSetUpRunsBeforeAgentsAndGatesAndIsNotTheirWork) {
  settings["SETUP_CMD"] = "echo $AFK_STAGE > prepared";
  settings["TEARDOWN_CMD"] = cat("echo $AFK_TICKET >> ", shared.string(), "/released");
  settings["VERIFY_CMD"] = "grep -q gate prepared && test $AFK_WORKTREE = $PWD";
  task("a", "grep -q implement prepared && echo a > a.txt");
  const auto night = run();
  EXPECT_EQ(night.states(), "a:proven") << night;
  EXPECT_THAT(files_in(night.branch("a")), Not(Contains("prepared")));
  EXPECT_THAT(split(noted("released"), "\n"), IsSupersetOf({"a", "a", "_integration"}));
}

TEST_F(Night, APipeDoesNotHideAFailingGate) {
  settings["VERIFY_CMD"] = "sh check.sh | cat";
  task("a", "touch BROKEN; commit");
  EXPECT_EQ(run().states(), "a:failed");
}

TEST_F(Night, TheDeadlineEndsEveryDescendantAndKeepsTheWork) {
  task("a", "echo half > half.txt; trap '' INT TERM; setsid $S/sleep 600 & hang");
  save_settings();
  Child client(ctl_command({"run", tasks, "--for", "6s"}));
  await_agent("a");
  const auto ended = client.finish();
  EXPECT_EQ(ended.status, 42);
  EXPECT_THAT(ended.err, StartsWith("Budget exhausted"));
  EXPECT_THAT(sleepers(), IsEmpty());
  EXPECT_EQ(report().states(), "a:unfinished");
  EXPECT_THAT(files_in(report().branch("a")), Contains("half.txt"));
}

TEST_F(Night, StopKeepsTheWorkAndTheNextRunCarriesOn) {
  task("a", "if first; then echo half > half.txt; hang; fi; test -e half.txt && work");
  detach();
  await_agent("a");
  EXPECT_THAT(ctl({"status"}).out, AllOf(HasSubstr("active"), HasSubstr("implement: attempt 1 of 2")));
  EXPECT_THAT(try_run().err, HasSubstr("is still active"));
  EXPECT_EQ(ctl({"stop", "--reason", "wrong list"}).status, 0);
  const auto waited = ctl({"wait"});
  EXPECT_EQ(waited.status, 44);
  EXPECT_EQ(first_line(waited.err), "Session stopped: wrong list");
  EXPECT_EQ(report().task("a")["attempts"], 0);
  EXPECT_EQ(run().states(), "a:proven");
}

TEST_F(Night, GoesOnWhenItsTerminalCloses) {
  task("a", "echo first words; pause; echo last words; work");
  save_settings();
  Child client(ctl_command({"run", tasks}));
  await_agent("a");
  client.signal(SIGHUP);
  client.finish();
  Child follower(ctl_command({"logs", "a", "-f"}));
  await("the log", [&] { return follower.printed().contains("first words"); });
  release("a");
  EXPECT_THAT(follower.finish().out, AllOf(HasSubstr("last words"), HasSubstr("a is proven")));
  EXPECT_EQ(report({"wait"}).code, 0);
}

TEST_F(Night, ABriefOfAMegabyteReachesTheAgent) {
  std::string brief;
  while (brief.size() < 1'040'000)
    brief += cat("Line ", brief.size(), " of a long brief, with $(words) and {{braces}}.\n");
  task("a", "", brief);
  EXPECT_EQ(run().states(), "a:proven");
  EXPECT_TRUE(prompt("a", "implement", 1).contains(brief));
}

TEST_F(Night, AProjectCanReplaceAPrompt) {
  write_file(repo / ".afk/prompts/implement.md", "Ours: {{title}}\r\n{{brief}}");
  task("a");
  EXPECT_EQ(run().states(), "a:proven");
  EXPECT_EQ(prompt("a", "implement", 1), "Ours: Task a\n# Task a");
}

TEST_F(Night, WhatAnAgentPrintsCannotDriveTheTerminal) {
  task("a", R"(printf '\033]0;title\007\033[2Jplain \377\n'; exit 1)");
  const auto night = try_run();
  for (const auto& text : {night.out, ctl({"logs", "a"}).out})
    EXPECT_THAT(text, AllOf(HasSubstr("plain"), Not(HasSubstr("\033"))));
}

TEST_F(Night, LeavesNoWorktreeOrEnvironmentBehind) {
  task("a");
  env["SOME_TOKEN"] = "dummy-secret-value";
  EXPECT_EQ(run().code, 0);
  ctl({"shutdown"});
  EXPECT_EQ(sh("cd $AFKD_HOME; grep -rl dummy-secret-value . || true; find . -name check.sh"), "");
}

}  // namespace
}  // namespace afk
