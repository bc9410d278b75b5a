#include <random>

#include "night.hpp"
#include "report/session_text.hpp"

namespace afk {
namespace {

class Together : public Night {
 protected:
  void deliver_all(int count) {
    std::vector<Spec> specs;
    specs.reserve(static_cast<std::size_t>(count));
    for (int number = 0; number < count; ++number) specs.push_back(task(cat('t', number, '_')));
    start(specs);
    for (const auto& spec : specs) delivers(spec.id);
  }

  /// Plays the integration out with a gate that fails on any of these pairs, and an agent that does nothing.
  int gates_until_the_end(const std::vector<Strings>& pairs) {
    int gates = 0;
    while (state().is_active()) {
      const auto& run = attempt("_integration");
      const auto has_both = [&](const Strings& pair) {
        return run.tree.contains('+' + pair[0]) && run.tree.contains('+' + pair[1]);
      };
      if (run.kind == StageKind::agent) {
        agent_says("_integration", "");
        continue;
      }
      ++gates;
      std::ranges::any_of(pairs, has_both) ? gate_fails("_integration") : gate_passes("_integration");
      if (state().is_active()) restart();
    }
    return gates;
  }

  [[nodiscard]] const Integration& verdict() const { return state().session.integration; }
};

TEST_F(Together, OneCulpritAmongManyCostsFewGatesAndIsNamedWithItsPartner) {
  std::mt19937 random(3);
  for (int round = 0; round < 8; ++round) {
    const auto later = 1 + random() % 63;
    const Strings pair{cat('t', random() % later, '_'), cat('t', later, '_')};
    deliver_all(64);
    EXPECT_LE(gates_until_the_end({pair}), 2 * 6 + 3);
    EXPECT_EQ(verdict().verdict, Verdict::partial);
    EXPECT_THAT(verdict().coverage.included, SizeIs(63));
    ASSERT_THAT(verdict().coverage.excluded, ElementsAre(Field(&Exclusion::id, pair[1])));
    EXPECT_THAT(verdict().coverage.excluded[0].reason, StartsWith(cat("breaks the gate together with ", pair[0], ';')));
  }
}

TEST_F(Together, WhateverBreaksTheBranchIsATreeThatPassed) {
  std::mt19937 random(4);
  for (int round = 0; round < 30; ++round) {
    std::vector<Strings> pairs(1 + random() % 5);
    for (auto& pair : pairs) pair = {cat('t', 1 + random() % 8, '_'), cat('t', random() % 9, '_')};
    deliver_all(9);
    gates_until_the_end(pairs);
    const auto& gate = state().attempts.at(verdict().gate);
    EXPECT_EQ(gate.seen.ending, Ending::normal);
    EXPECT_EQ(gate.tree, the("_integration").branch().exported);
    EXPECT_EQ(split(gate.tree, "+").size(), verdict().coverage.included.size() + 1);
    EXPECT_EQ(verdict().coverage.included.size() + verdict().coverage.excluded.size(), 9);
  }
}

TEST_F(Together, AGateThatFailsOnTheBaseTooBlamesNobody) {
  settings.integration_verify_cmd = "false";
  deliver_all(2);
  while (state().is_active()) gate_fails("_integration");
  EXPECT_EQ(verdict().verdict, Verdict::red);
  EXPECT_THAT(report_text(state(), now), AllOf(HasSubstr("fails on the base too"), Not(HasSubstr("git merge"))));
}

TEST_F(Together, ASearchThatIsCutOffLeavesTheLargestGreenSetSoFar) {
  deliver_all(4);
  gate_fails("_integration");
  gate_passes("_integration");
  feed(StopRequested{"enough"});
  feed(AttemptEnded{attempt("_integration").id, {.ending = Ending::interrupted}});
  EXPECT_EQ(verdict().verdict, Verdict::partial);
  EXPECT_EQ(the("_integration").branch().exported, "base+t0_1+t1_1");
  EXPECT_THAT(verdict().coverage.excluded, SizeIs(2));
}

TEST_F(Together, AResolutionMustPassTheGate) {
  conflicting = {"a", "b"};
  start({task("a"), task("b"), task("both").after({"a", "b"}).verified_by("make both")});
  delivers("a");
  delivers("b");
  EXPECT_THAT(prompt("both"), AllOf(HasSubstr("both.txt"), HasSubstr("Build the b.")));
  agent_commits("both");
  EXPECT_THAT(attempt("both").commands, ElementsAre("make test"));
  gate_fails("both");
  EXPECT_EQ(state("both"), TaskState::blocked);
  EXPECT_EQ(the("both").branch().wanted, "");

  gate_passes("_integration");
  delivers("_integration");
  EXPECT_EQ(verdict().verdict, Verdict::green);
}

}  // namespace
}  // namespace afk
