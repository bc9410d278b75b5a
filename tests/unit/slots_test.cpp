#include "launch/slots.hpp"

#include "support/scratch.hpp"
#include "worker/slot.hpp"

namespace afk {
namespace {

class SlotKeeping : public Test {
 protected:
  Job job(const std::string& name) {
    fs::create_directories(root / name);
    return {.folder = root / name, .commit = "base"};
  }
  static Strings claimed(Slots& slots, int spares) {
    Strings names;
    for (const auto& claim : slots.claim_for({.spare_worktrees = spares, .commit = "base"}, 8))
      names.push_back(Path(claim.slot).filename());
    return names;
  }

  Scratch root;
  Slots slots{root / "worktrees"};
};

TEST_F(SlotKeeping, UsedOnesArePreparedBeforeAnyIsMade) {
  const auto used = slots.choose(job("first"), false);
  slots.give_back(used);
  EXPECT_THAT(claimed(slots, 2), ElementsAre("1", "2"));
  slots.note_prepared(used);
  slots.note_prepared(root / "worktrees/2");
  EXPECT_THAT(claimed(slots, 2), IsEmpty());
}

TEST_F(SlotKeeping, AgentsAndGatesEachGetTheOnePreparedForThem) {
  const auto claims = slots.claim_for({.spare_worktrees = 2, .spare_for_a_gate = true, .commit = "base"}, 8);
  ASSERT_THAT(claims,
              ElementsAre(Field(&Slots::Claim::purpose, Purpose::agent), Field(&Slots::Claim::purpose, Purpose::gate)));
  for (const auto& claim : claims) slots.note_prepared(claim.slot);
  const auto for_a_gate = slots.choose(job("gate"), false);
  EXPECT_EQ(for_a_gate, claims[1].slot);

  slots.give_back(for_a_gate);
  EXPECT_EQ(slots.choose(job("second gate"), false), for_a_gate) << "though it is used, and the agent's is not";
  slots.give_back(for_a_gate);
  auto agent = job("agent");
  agent.agent.emplace();
  agent.commit = "another";
  EXPECT_EQ(slots.choose(agent, false), claims[0].slot);
}

TEST_F(SlotKeeping, NoneIsMadeAheadThatTheDiskCannotSpare) {
  const Slot used{slots.choose(job("first"), false)};
  slots.give_back(used.root);
  write_file(used.checkout_size(), cat(fs::space(used.root).available / 2));
  EXPECT_THAT(claimed(slots, 3), ElementsAre("1"));
}

TEST_F(SlotKeeping, OneWithUnsavedWorkIsNeverHandedOut) {
  const auto first = job("first");
  const Slot used{slots.choose(first, false)};
  write_file(used.occupant(), first.folder);
  slots.give_back(used.root);
  EXPECT_THAT(claimed(slots, 1), ElementsAre("2"));

  Slots later(root / "worktrees");
  later.take_over({});
  EXPECT_THAT(claimed(later, 2), ElementsAre("2", "3"));
}

TEST_F(SlotKeeping, ALaterDaemonLeavesUnfinishedAttemptsTheirs) {
  const auto unfinished = job("unfinished");
  const auto its_slot = slots.choose(unfinished, false);
  slots.choose(job("finished"), false);
  const auto fresh = slots.claim_for({.fresh_worktree = true}, 8).at(0).slot;

  Slots later(root / "worktrees");
  later.take_over({unfinished.folder});
  EXPECT_THAT(claimed(later, 2), ElementsAre("2", "4"));
  EXPECT_EQ(later.choose(unfinished, false), its_slot);
  EXPECT_EQ(later.choose(job("integration"), true), fresh);
}

}  // namespace
}  // namespace afk
