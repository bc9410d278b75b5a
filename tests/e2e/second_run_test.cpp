#include "support/world.hpp"

namespace afk {
namespace {

using SecondRun = World;

TEST_F(SecondRun, SkipsWhatWasDeliveredAndBuildsOnIt) {
  task("a");
  task("b", "exit 1", "Blocked by: a");
  const auto before = run();
  task("b", "test -e a.txt && work", "Blocked by: a");
  EXPECT_EQ(report({"plan", tasks}).task("a")["done"], true);
  const auto after = run();
  EXPECT_EQ(after.states(), "a:proven b:proven") << after;
  EXPECT_THAT(launches(), ElementsAre("a", "b", "b", "b"));
  EXPECT_EQ(after.branch("a"), before.branch("a"));
  EXPECT_EQ(after.json["integration"]["included"], Json({"a", "b"}));
  EXPECT_EQ(report({"report", "--session", text_at(before.json["session"], "id")}).states(), "a:proven b:failed");
}

TEST_F(SecondRun, KnowsTasksByTheirTextNotTheirPlace) {
  tasks = root / "list.md";
  script("any", "implement", "date +%N > $(date +%N).txt; commit");
  write_file(tasks, "- [ ] Store\n- [ ] Menu\n");
  EXPECT_EQ(run().code, 0);
  write_file(tasks, "- [ ] Logo\r\n- [ ] Store\r\n- [ ] Menu, with prices\r\n");
  EXPECT_EQ(run().code, 0);
  EXPECT_THAT(launches(), ElementsAre("1", "2", "1", "3"));
}

TEST_F(SecondRun, FindsNothingToDoOnceTheWorkIsMerged) {
  task("a");
  sh("git merge -q " + run().integration_branch());
  commit({{"later.txt", "the user's\n"}});
  const auto again = try_run();
  EXPECT_EQ(again.status, 0) << again.err;
  EXPECT_THAT(again.out, AllOf(HasSubstr("already in the base"), HasSubstr("Nothing is left to merge")));
  EXPECT_THAT(launches(), ElementsAre("a"));
}

TEST_F(SecondRun, NeverMovesABranchThatTheUserChanged) {
  task("a");
  const auto before = run();
  sh(cat("git branch -f ", before.branch("a"), " main"));
  const auto after = run();
  EXPECT_EQ(sh("git rev-parse " + before.branch("a")), sh("git rev-parse main"));
  EXPECT_THAT(files_in(after.branch("a")), Contains("a.txt"));
}

TEST_F(SecondRun, StartsOverWhenAskedOrWhenTheBaseWasRewritten) {
  task("a");
  run();
  run({"--fresh"});
  sh("git commit -q --amend -m Rewritten");
  EXPECT_THAT(try_run().err, HasSubstr("does not descend from, so run again: a"));
  EXPECT_THAT(launches(), ElementsAre("a", "a", "a"));
}

using Weights = World;

TEST_F(Weights, ATaskThatTookLongerBeforeStartsFirst) {
  task("quick");
  task("slow", "if first; then pause; fi; work");
  detach({"-j", "2"});
  await_agent("slow");
  await("the other's end", [&] { return report().task("quick")["state"] == "proven"; });
  release("slow");
  ASSERT_EQ(report({"wait"}).code, 0);

  fs::remove(shared / "launches");
  run({"--fresh"});
  EXPECT_THAT(launches(), ElementsAre("slow", "quick"));
}

}  // namespace
}  // namespace afk
