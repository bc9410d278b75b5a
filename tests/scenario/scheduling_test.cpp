#include <random>

#include "model/graph.hpp"
#include "night.hpp"

namespace afk {
namespace {

using Scheduling = Night;

TEST_F(Scheduling, TheLongestChainStartsFirst) {
  start({task("logo"), task("lexer"), task("parser").after({"lexer"})});
  EXPECT_EQ(running(), "lexer:implement");
}

TEST_F(Scheduling, AnAddedTaskLengthensTheChainsOfThoseInLine) {
  start({task("first"), task("logo"), task("lexer")});
  feed(TaskAdded{task("parser").after({"lexer"})});
  EXPECT_EQ(the("parser").reason, "it needs lexer");
  delivers("first");
  EXPECT_EQ(running(), "lexer:implement");
  delivers("lexer");
  delivers("logo");
  EXPECT_EQ(running(), "parser:implement");
}

TEST_F(Scheduling, AnAddedTaskGetsABranchOfItsOwn) {
  start({task("a.b"), task("A+B")});
  feed(TaskAdded{task("a:b")});
  feed(TaskAdded{task("base")});
  EXPECT_THAT(the("a:b").branch().name, EndsWith("a-b.3"));
  EXPECT_THAT(the("base").branch().name, EndsWith("base.2"));
}

TEST(Graph, IsTheSameWhetherItsTasksComeAtOnceOrOneByOne) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    std::vector<Task> tasks;
    Graph grown(tasks);
    for (int number = 0; number < 20; ++number) {
      auto& added = tasks.emplace_back();
      added.spec.id = cat(number);
      added.weight = 1 + static_cast<int>(random() % 5);
      added.spec.done = number < 5 && random() % 2 == 0;
      for (int earlier = 0; earlier < number; ++earlier) {
        if (random() % 5 == 0) added.spec.blocked_by.push_back(cat(earlier));
      }
      if (added.spec.done) {
        grown = Graph(tasks);
      } else {
        grown.add_last(tasks);
      }
    }
    const auto parts = [](const Graph& graph) {
      return std::tie(graph.position, graph.blockers, graph.dependants, graph.order, graph.wave, graph.chain);
    };
    EXPECT_EQ(parts(grown), parts(Graph(tasks))) << seed;
  }
}

TEST_F(Scheduling, AGateHoldsNoSlot) {
  start({task("a"), task("b")});
  agent_commits("a");
  EXPECT_EQ(running(), "b:implement a:gate");
}

TEST_F(Scheduling, GatesTakeTurnsUnlessTheLockIsOff) {
  settings.jobs = 2;
  for (const bool lock : {true, false}) {
    settings.verify_lock = lock;
    start({task("a"), task("b")});
    agent_commits("a");
    agent_commits("b");
    EXPECT_EQ(running(), lock ? "a:gate" : "a:gate b:gate");
  }
}

TEST_F(Scheduling, OneGateIsLinedUpOnceNoAgentWorksAndItsWaitIsNotItsTime) {
  charter.queues_gates = true;
  settings.jobs = 3;
  start({task("a"), task("b"), task("c")});
  agent_commits("a");
  agent_commits("b");
  EXPECT_EQ(running(), "c:implement a:gate");
  agent_commits("c");
  EXPECT_EQ(running(), "a:gate b:gate");
  pass(10min);
  gate_passes("a");
  pass(10min);
  feed(AttemptEnded{attempt("b").id, {.ending = Ending::normal, .waited = 10min}});
  EXPECT_EQ(state("b"), TaskState::proven);
  EXPECT_EQ(state().session.longest_gate, 10min);
}

TEST_F(Scheduling, ATaskStartsAsSoonAsItsOwnBlockersAreDelivered) {
  settings.jobs = 3;
  start({task("slow"), task("a"), task("b"), task("both").after({"a", "b"})});
  agent_commits("a", "I added a parse() function.");
  gate_passes("a");
  EXPECT_EQ(state("both"), TaskState::pending);
  delivers("b");
  EXPECT_EQ(running(), "slow:implement both:implement");
  EXPECT_EQ(attempt("both").start_commit, "base+a1+b1");
  EXPECT_THAT(prompt("both"),
              AllOf(HasSubstr("Build the both."), HasSubstr("make test"), HasSubstr("I added a parse() function.")));
}

TEST_F(Scheduling, AFailureBlocksItsDependantsAndNothingElse) {
  settings.max_attempts = 1;
  start({task("a"), task("b").after({"a"}), task("c").after({"b"}), task("other")});
  agent_commits("a");
  gate_fails("a");
  EXPECT_EQ(state("a"), TaskState::failed);
  EXPECT_EQ(the("c").reason, "it needs b, and through it a, which failed");
  EXPECT_EQ(running(), "other:implement");
}

TEST_F(Scheduling, ATickedTaskPassesItsBlockersOn) {
  settings.jobs = 2;
  start({task("a"), task("b").after({"a"}).ticked(), task("c").after({"b"})});
  EXPECT_EQ(running(), "a:implement");
  delivers("a");
  EXPECT_EQ(attempt("c").start_commit, "base+a1");
}

TEST_F(Scheduling, IdsThatMakeTheSameBranchNameStayApart) {
  start({task("a b"), task("A-b"), task("integration"), task("..")});
  std::set<std::string> names;
  for (const auto& task : state().tasks) names.insert(lower(task.branch().name));
  EXPECT_THAT(names, AllOf(SizeIs(state().tasks.size()), Each(MatchesRegex("afk/night/[a-z-]+(\\.2)?"))));
}

}  // namespace
}  // namespace afk
