#include <random>

#include "model/graph.hpp"
#include "model/scope.hpp"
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

class RandomScopes : public Night, public WithParamInterface<unsigned> {
 protected:
  [[nodiscard]] bool overlaps_one_at_work(const Task& task) const {
    return std::ranges::any_of(state().tasks, [&](const Task& other) {
      const bool is_at_work = other.busy_with || (other.has_change() && is_in_flight(other.state));
      return &other != &task && is_at_work && scopes_overlap(task.spec.scope, other.spec.scope);
    });
  }
};

TEST_P(RandomScopes, NeverOverlapAtWorkAndLeaveNoSlotIdle) {
  const Strings globs{"src", "src/a", "src/b", "src/a/one.c", "docs", "*.json", "package.json", "lib/**/*.c"};
  std::mt19937 random(GetParam());
  std::vector<Spec> specs;
  for (int number = 0; number < 30; ++number) {
    auto& scope = specs.emplace_back(task(cat('t', number, '_'))).scope;
    for (auto count = 1 + random() % 2; count > 0; --count) scope.push_back(globs[random() % globs.size()]);
  }
  settings.jobs = 3;
  settings.integration = false;
  start(specs);

  while (state().is_active()) {
    Strings busy;
    int agents = 0;
    bool could_start = false;
    for (const auto& each : state().tasks) {
      if (each.busy_with) busy.push_back(each.spec.id);
      if (each.busy_with && attempt(each.spec.id).kind == StageKind::agent) ++agents;
      ASSERT_FALSE(each.busy_with && overlaps_one_at_work(each)) << running();
      could_start = could_start || (each.state == TaskState::pending && !overlaps_one_at_work(each));
    }
    ASSERT_FALSE(could_start && agents < settings.jobs) << running();
    const auto id = busy.at(random() % busy.size());
    attempt(id).kind == StageKind::agent ? agent_commits(id) : gate_passes(id);
    if (const auto index = random() % 100; index < specs.size() && state().tasks[index].state == TaskState::pending)
      feed(SkipRequested{index});
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomScopes, Range(0U, 10U));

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
