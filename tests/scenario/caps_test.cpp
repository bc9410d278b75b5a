#include "night.hpp"
#include "report/outcome.hpp"

namespace afk {
namespace {

class Limits : public Night {
 protected:
  void spends(const std::string& id, double dollars, Ending ending = Ending::normal) {
    agent_ends(id, {.ending = ending, .usage = {.cost_usd = dollars}}, true);
  }
};

TEST_F(Limits, SharesAddUpToTheCapAlsoAfterARestart) {
  settings.jobs = 3;
  settings.max_cost = 9;
  start({task("a"), task("b"), task("c"), task("d")});
  EXPECT_EQ(attempt("a").share.cost_usd, 3);
  EXPECT_EQ(attempt("c").share.cost_usd, 3);
  restart();
  spends("a", 1);
  EXPECT_EQ(attempt("d").share.cost_usd, 2);
}

TEST_F(Limits, ATaskWhoseShareRanOutGoesOnWhileTheSessionHasMoney) {
  settings.jobs = 2;
  settings.max_cost = 10;
  settings.max_attempts = 1;
  start({task("dear"), task("cheap")});
  spends("dear", 5, Ending::out_of_share);
  EXPECT_EQ(running(), "cheap:implement");
  spends("cheap", 1);
  EXPECT_EQ(attempt("dear").share.cost_usd, 4);
  EXPECT_EQ(attempt("dear").start_commit, "base+dear1");
}

TEST_F(Limits, EachAgentIsGivenTheRoomInTheWeeklyShareThatARunHasTaken) {
  const auto uses = [&](const std::string& id, double from, double to) {
    const Usage usage{.input_tokens = 100, .allowance = {{from, now}, {to, now}}};
    agent_ends(id, {.ending = Ending::normal, .usage = usage}, true);
    gate_passes(id);
  };
  settings.jobs = 3;
  settings.max_weekly = 10;
  start({task("a"), task("b"), task("c"), task("d"), task("e")});
  uses("a", 40, 43);
  EXPECT_EQ(running(), "b:implement c:implement") << "7% are left, and a run takes 3";
  restart();
  uses("b", 43, 44);
  EXPECT_EQ(running(), "c:implement d:implement e:implement") << "6% are left, and a run takes 2";
}

TEST_F(Limits, BeforeAnyWeeklyReadingEachAgentIsGivenAPercentAndOneMayAlwaysStart) {
  settings.jobs = 4;
  settings.max_weekly = 2.5;
  start({task("a"), task("b"), task("c"), task("d")});
  EXPECT_EQ(running(), "a:implement b:implement");
  for (const auto* id : {"a", "b"}) {
    agent_ends(id, {.ending = Ending::normal, .usage = {.input_tokens = 1, .allowance = {{10, now}, {12, now}}}}, true);
    gate_passes(id);
  }
  EXPECT_EQ(running(), "c:implement");
}

TEST_F(Limits, AWeeklyReadingThatHasNotMovedDoesNotMakeRunsFree) {
  settings.jobs = 4;
  settings.max_weekly = 1;
  start({task("a"), task("b"), task("c")});
  agent_ends("a", {.ending = Ending::normal, .usage = {.input_tokens = 1, .allowance = {{10, now}}}}, true);
  EXPECT_EQ(running(), "b:implement a:gate");
}

TEST_F(Limits, NothingIsSetAsideForTasksThatCannotStart) {
  settings.jobs = 4;
  settings.max_cost = 6;
  start({task("a"), task("b").after({"a"}), task("c").after({"b"})});
  EXPECT_EQ(attempt("a").share.cost_usd, 6);
}

TEST_F(Limits, ARetriedTaskWhoseBlockerFailedIsBlocked) {
  settings.max_attempts = 1;
  start({task("a"), task("b").after({"a"}), task("other")});
  feed(SkipRequested{1});
  agent_says("a", "");
  feed(RetryRequested{1});
  EXPECT_EQ(state("b"), TaskState::blocked);
}

TEST_F(Limits, WhatIsPaidForIsStillGatedAndIntegratedWhenTheMoneyIsGone) {
  settings.max_cost = 5;
  start({task("a"), task("b")});
  spends("a", 5.2);
  gate_passes("a");
  gate_passes("_integration");
  EXPECT_EQ(state("b"), TaskState::unfinished);
  EXPECT_EQ(state().session.integration.verdict, Verdict::green);
  EXPECT_EQ(exit_of(state()).why, "Budget exhausted: its $5 are spent");
}

TEST_F(Limits, OneTasksCapEndsOnlyThatTask) {
  settings.max_task_cost = 2;
  start({task("a"), task("b")});
  spends("a", 1.5, Ending::failed);
  EXPECT_EQ(attempt("a").share.cost_usd, 0.5);
  spends("a", 0.6, Ending::out_of_share);
  EXPECT_EQ(state("a"), TaskState::unfinished);
  EXPECT_EQ(running(), "b:implement");
}

TEST_F(Limits, ARunThatNeverNamedItsCostIsChargedAtTheGoingRate) {
  start({task("a"), task("b")});
  agent_ends("a", {.ending = Ending::normal, .usage = {.cost_usd = 2, .weight = 1000}}, true);
  agent_ends("b", {.ending = Ending::interrupted, .usage = {.weight = 500, .unpriced_weight = 500}});
  EXPECT_DOUBLE_EQ(state().session.cost_usd, 3);
}

TEST_F(Limits, AUsageLimitPausesUntilItsResetOrEndsTheNightIfThatIsTooLate) {
  start({task("a"), task("b")});
  agent_ends("a", {.ending = Ending::provider_unavailable, .detail = "the limit is reached", .retry_at = now + 3h},
             true);
  pass(3h - 1ms);
  EXPECT_EQ(running(), "");
  pass(1ms);
  EXPECT_EQ(attempt("a").start_commit, "base+a1");
  delivers("a");
  agent_ends("b", {.ending = Ending::provider_unavailable, .detail = "the limit is reached", .retry_at = now + 6h});
  gate_passes("_integration");
  EXPECT_THAT(exit_of(state()).why,
              AllOf(StartsWith("Budget exhausted: the limit is reached until"), EndsWith("past the deadline")));
}

TEST_F(Limits, ALostLoginAlertsOnceAndResumeTriesAgain) {
  settings.notify_cmd = "notify";
  start({task("a")});
  for (int tries = 0; tries < 3; ++tries) {
    agent_ends("a", {.ending = Ending::provider_unavailable, .needs_owner = true});
    pass(4min);
    EXPECT_EQ(state("a"), TaskState::waiting);
    feed(PauseSet{false});
  }
  EXPECT_EQ(std::ranges::count_if(state().pending,
                                  [](const auto& entry) { return std::holds_alternative<Notify>(entry.second); }),
            1);
}

TEST_F(Limits, TheFallbackAgentWorksOnlyWhileTheFirstIsAway) {
  settings.fallback_agent_cmd = "other";
  start({task("a"), task("b")});
  agent_ends("a", {.ending = Ending::provider_unavailable, .retry_at = now + 1h});
  EXPECT_EQ(attempt("a").agent, "command");
  pass(1h);
  agent_commits("a");
  EXPECT_EQ(attempt("b").agent, "claude");
}

TEST_F(Limits, AFullDiskStartsNothingAndChargesNothing) {
  settings.max_attempts = 1;
  start({task("a")});
  feed(HoldSet{"the disk is full"});
  agent_ends("a", {.ending = Ending::failed}, true);
  EXPECT_EQ(running(), "");
  feed(HoldSet{});
  delivers("a");
  EXPECT_EQ(state("a"), TaskState::proven);
}

using Unobserved = Night;

TEST_F(Unobserved, AWeeklyShareThatIsNeverReportedStopsTheSession) {
  settings.max_weekly = 1;
  start({task("a"), task("b")});
  agent_ends("a", {.ending = Ending::normal, .usage = {.input_tokens = 100}}, true);
  EXPECT_THAT(state().session.stop_reason, HasSubstr("that cap cannot bind"));
}

TEST_F(Unobserved, ALostLoginIsToldAlsoAfterAUsageLimit) {
  settings.notify_cmd = "tell";
  start({task("a")});
  agent_ends("a", {.ending = Ending::provider_unavailable, .detail = "limit", .retry_at = now + 5min});
  pass(5min);
  agent_ends("a", {.ending = Ending::provider_unavailable, .detail = "logged out", .needs_owner = true});
  EXPECT_THAT(pending<Notify>().back().second.text, HasSubstr("logged out"));
}

}  // namespace
}  // namespace afk
