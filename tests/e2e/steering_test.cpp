#include "support/world.hpp"

namespace afk {
namespace {

using Steering = World;

TEST_F(Steering, RetrySkipAddAndJobsActOnALiveRun) {
  settings["MAX_ATTEMPTS"] = "1";
  task("a", "first && exit 1; work");
  task("b", "", "Blocked by: a");
  task("slow", "echo half > half.txt; hang");
  detach();
  await_agent("slow");
  EXPECT_EQ(report().states(), "a:failed b:blocked slow:running");
  EXPECT_EQ(ctl({"retry", "b"}).status, 2);
  EXPECT_EQ(ctl({"retry", "a"}).status, 0);
  EXPECT_EQ(
      ctl({"add", "--id", "late", "--title", "Late", "--brief", "Verify: `test -e b.txt`", "--blocked-by", "b"}).status,
      0);
  EXPECT_THAT(ctl({"add", "--id", "late", "--title", "Twice"}).err, HasSubstr("already has a task late"));
  EXPECT_THAT(ctl({"add", "--id", "x", "--title", "X", "--blocked-by", "nobody"}).err, HasSubstr("no task \"nobody\""));
  ctl({"jobs", "2"});
  crash_daemon();
  await("the others", [&] { return report().states() == "a:proven b:proven slow:running late:proven"; });
  ctl({"skip", "slow"});
  const auto night = report({"wait"});
  EXPECT_EQ(night.reason("slow"), "its owner skipped it");
  EXPECT_THAT(files_in(night.branch("slow")), Contains("half.txt"));
  EXPECT_EQ(night.json["integration"]["included"], Json({"a", "b", "late"}));
  EXPECT_THAT(ctl({"retry", "slow"}).err, HasSubstr("afkctl run"));
}

TEST_F(Steering, AnExtensionReachesAnAgentThatAnEarlierDaemonStarted) {
  task("a", "pause; work");
  detach({"--for", "8s"});
  await_agent("a");
  crash_daemon();
  ctl({"extend", "1h"});
  const auto first_deadline = since_boot() + 8s;
  await("the first deadline", [&] { return since_boot() > first_deadline; });
  release("a");
  EXPECT_EQ(report({"wait"}).code, 0);
  EXPECT_THAT(launches(), ElementsAre("a"));
}

TEST_F(Steering, ACapThatCouldNotBindIsRefused) {
  task("a");
  EXPECT_THAT(try_run({"--max-cost", "5"}).err, HasSubstr("AGENT_CMD does not say what it uses"));
  EXPECT_THAT(try_run({"--max-tokens", "1,000"}).err, HasSubstr("must be a number above 0"));
  EXPECT_THAT(launches(), IsEmpty());
}

}  // namespace
}  // namespace afk
