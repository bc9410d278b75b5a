#include "support/phone.hpp"

namespace afk {
namespace {

using QuestionsInARun = PhoneWorld;

const std::string asks =
    "echo half > half.txt; afkctl ask --title 'Which store?' --context Both --options 'A:SQLite;B:files' > $S/asked";

TEST_F(QuestionsInARun, ParkTheirTaskFreeItsSlotAndRestartItWithTheAnswer) {
  connect();
  task("a", cat("if first; then ", asks, "; hang; fi; test -e half.txt && work"));
  task("b");
  detach();
  await("b to be proven", [&] { return report().states() == "a:waiting b:proven"; });
  tap("B:");
  const auto night = report({"wait"});
  EXPECT_EQ(night.states(), "a:proven b:proven") << night;
  EXPECT_EQ(night.task("a")["attempts"], 1);
  EXPECT_THAT(prompt("a", "implement", 1), HasSubstr("Which store?\nAnswer: B (files)"));
  await_message("2 proven");
  EXPECT_EQ(sh("git status --porcelain --ignored"), "!! .afk.env");
}

TEST_F(QuestionsInARun, AnAgentThatWaitsForItsAnswerGoesOn) {
  connect();
  task("a", asks + " --wait 60; grep -q '\"verb\":\"A\"' $S/asked && work");
  detach();
  await_message("Which store?");
  say("A");
  EXPECT_EQ(report({"wait"}).states(), "a:proven");
  EXPECT_THAT(launches(), ElementsAre("a"));
}

TEST_F(QuestionsInARun, WithNoTelegramTheyAreDeferredAndTheReportSaysHowToGoOn) {
  task("a", cat("if first; then ", asks, " --mypick A; exit; fi; test -e half.txt && work"));
  task("b", "", "Blocked by: a");
  const auto night = try_run();
  EXPECT_EQ(report().states(), "a:deferred b:blocked");
  env["PATH"] += ':' + programs.string();
  sh(cat(last_line(night.out)));
  EXPECT_EQ(report().states(), "a:proven b:proven");
  EXPECT_THAT(prompt("a", "implement", 1), HasSubstr("Answer: A (SQLite)"));
}

TEST_F(QuestionsInARun, TheSocketOfATaskCanDoNothingElse) {
  task("other", "afkctl defer --question Theirs --context c > $S/theirs");
  task("plain", R"sh(id=$(cut -d' ' -f2 $S/theirs)
for words in "answer $id A" "check --correlation $id" 'extend 1h' stop pause shutdown status 'start 1' 'increment commits' 'logs other'; do
  afkctl $words 2> /dev/null; printf '%s ' $? >> $S/codes
done
afkctl tick > $S/tick && afkctl journal --class reversible-act --title Mine --rationale r --outcome o && work)sh");
  EXPECT_EQ(run().states(), "other:deferred plain:proven");
  EXPECT_EQ(noted("codes"), "2 2 2 2 2 2 2 2 2 2 ");
  EXPECT_THAT(noted("tick"), HasSubstr("status=active"));
  EXPECT_THAT(ctl({"report"}).out, HasSubstr("reversible-act  plain: Mine"));
}

TEST_F(QuestionsInARun, NoticesThatHangWaitInLineAndHoldUpNoTask) {
  settings["NOTIFY_CMD"] =
      cat("cd ", shared.string(), "; printf '(' >> runs; until test -e go; do sleep 0.1; done; printf ')' >> runs");
  task("a", "for n in 1 2 3; do afkctl defer --question $n --context c; done");
  task("b");
  detach({"-j", "1"});
  await("b to be proven", [&] { return report().states() == "a:deferred b:proven"; });
  write_file(shared / "go", "");
  await("the notices, and the summary", [&] { return std::ranges::count(noted("runs"), ')') == 4; });
  EXPECT_EQ(noted("runs"), "()()()()");
}

TEST_F(QuestionsInARun, AQuestionThatIsAnsweredWhileInLineIsNotPut) {
  settings["NOTIFY_CMD"] =
      cat("cd ", shared.string(), "; echo \"$AFK_MESSAGE\" >> notices; until test -e go; do sleep 0.1; done");
  task("a", "afkctl defer --question Earlier --context c");
  task("b", "if first; then afkctl defer --question Later --context c | cut -d' ' -f2 > $S/id; else work; fi");
  task("c", "pause; work");
  detach({"-j", "1"});
  await_agent("c");
  ASSERT_EQ(ctl({"answer", cat(trim(noted("id"))), "Do it"}).status, 0);
  write_file(shared / "go", "");
  release("c");
  await("the summary", [&] { return noted("notices").contains("2 proven"); });
  EXPECT_THAT(noted("notices"), AllOf(HasSubstr("Earlier"), Not(HasSubstr("Later"))));
}

TEST_F(QuestionsInARun, NotifyCmdGetsItsTextFromTheEnvironment) {
  settings["NOTIFY_CMD"] = cat("printf '%s\\n' \"$AFK_MESSAGE\" >> ", shared.string(), "/notices");
  task("a", "afkctl defer --question '$(touch injected)' --context c");
  run();
  await("the summary", [&] { return noted("notices").contains("1 deferred"); });
  EXPECT_THAT(noted("notices"), HasSubstr("$(touch injected)"));
  EXPECT_FALSE(fs::exists(repo / "injected"));
}

}  // namespace
}  // namespace afk
