#include "night.hpp"

namespace afk {
namespace {

class Foresight : public Night {
 protected:
  Foresight() { settings.jobs = 2; }
  [[nodiscard]] int spares() const { return outlook().spare_worktrees; }
};

TEST_F(Foresight, TheFirstAgentsGetWorktreesWhileTheBaseIsGated) {
  open({task("a"), task("b"), task("c"), task("d")});
  EXPECT_EQ(spares(), 2);
  EXPECT_TRUE(outlook().fresh_worktree);
  EXPECT_EQ(outlook().commit, "base");
}

TEST_F(Foresight, NoneIsWantedYetForTasksThatMustWait) {
  open({task("a"), task("b").after({"a"}), task("c").after({"a"})});
  EXPECT_EQ(spares(), 0) << "the gate's own will be free";
  gate_passes("_base");
  EXPECT_EQ(spares(), 3) << "for its gate and its two dependants";
}

TEST_F(Foresight, FullSlotsLeaveOneForTheNextAgentAndOneForAGate) {
  start({task("a"), task("b"), task("c"), task("d"), task("e")});
  EXPECT_EQ(spares(), 2);
  EXPECT_TRUE(outlook().spare_for_a_gate);
  agent_commits("a");
  EXPECT_EQ(spares(), 1);
  EXPECT_FALSE(outlook().spare_for_a_gate);
  agent_commits("b");
  EXPECT_EQ(spares(), 1) << "a second gate leaves the next agent its own";
}

TEST_F(Foresight, TheyAreAtTheCommitThatTheNextAgentStartsFrom) {
  settings.jobs = 1;
  start({task("a"), task("b").after({"a"}), task("c").after({"a"})});
  delivers("a");
  EXPECT_EQ(outlook().commit, "base+a1");
}

TEST_F(Foresight, NothingIsPreparedOnAFullDiskOrAfterTheLastTask) {
  start({task("a")});
  EXPECT_EQ(spares(), 1);
  feed(HoldSet{"the disk is full"});
  EXPECT_EQ(spares(), 0);
  EXPECT_FALSE(outlook().fresh_worktree);
  feed(HoldSet{""});
  delivers("a");
  EXPECT_EQ(spares(), 0);
  EXPECT_FALSE(outlook().fresh_worktree);
}

}  // namespace
}  // namespace afk
