// `afkctl watch`: the sessions that a forge gives rise to during a night.

#include "issue_world.hpp"

namespace afk {
namespace {

class ForgeWatch : public IssueWorld {
 protected:
  void await_quiet_watch() const {
    await("an idle watch", [&] { return ctl({"watch", "--list"}).out.contains("nothing to do"); });
  }
};

INSTANTIATE_TEST_SUITE_P(On, ForgeWatch, each_forge(), forge_name);

TEST_P(ForgeWatch, AWatchServesTheQueueAcrossARestartAndIdlesOnOneRequest) {
  save_settings();
  ASSERT_EQ(ctl({"watch", "--every", "0.2s"}).status, 0);
  crash_daemon();
  await_quiet_watch();
  ready();
  await("the pull request", [&] { return holds(labels_of(1), "in-review"); });
  script("1", "implement", "touch more; commit");
  comment(pull_for(1).number, "More, please.", "writer");
  await("the follow-up", [&] { return launches().size() == 2; });
  EXPECT_EQ(report({"wait"}).code, 0);
  await_quiet_watch();

  await("polls alone", [&] {
    server->forget_calls();
    await("three calls", [&] { return server->calls().size() >= 3; });
    const auto calls = server->calls();
    return std::ranges::count(calls, calls[0].target, &ForgeCall::target) == std::ssize(calls) &&
           (!is_github() || calls[1].status == 304);
  });
  EXPECT_EQ(ctl({"watch", "--off"}).status, 0);
  ctl({"shutdown"});
  EXPECT_EQ(ctl({"watch", "--list"}).out, "No project is watched.\n");
}

TEST_P(ForgeWatch, AWatchKeepsItsHoursAndRespectsAStop) {
  ready();
  script("1", "implement", "hang");
  save_settings();
  ASSERT_EQ(ctl({"watch", sh("date -d '+2 hours' +%H:%M") + '-' + sh("date -d '+3 hours' +%H:%M")}).status, 0);
  await("the watch", [&] { return ctl({"watch", "--list"}).out.contains("outside its hours"); });
  EXPECT_THAT(launches(), IsEmpty());

  ctl({"watch", sh("date -d '-1 hour' +%H:%M") + '-' + sh("date -d '+1 hour' +%H:%M"), "--every", "0.2s"});
  await_agent("1");
  ctl({"stop"});
  await("the watch", [&] { return ctl({"watch", "--list"}).out.contains("done for the night"); });
  EXPECT_THAT(launches(), SizeIs(1));
}

TEST_P(ForgeWatch, ACapOnCostHoldsAcrossTheSessionsOfANightAndARestart) {
  // A stand-in for Claude Code, each of whose runs costs 60 cents.
  write_file(shared / "bin/claude", cat(R"(#!/bin/sh
[ "$1" = --version ] && echo 1.2.3 && exit
cat > /dev/null
echo "$AFK_TASK" | tee "$AFK_TASK.txt" >> )",
                                        shell_quote((shared / "paid").string()), R"(
echo '{"type":"result","subtype":"success","is_error":false,"modelUsage":{"m":{"costUSD":0.6}},"result":"Done"}'
)"));
  fs::permissions(shared / "bin/claude", fs::perms::owner_all);
  env["PATH"] = cat((shared / "bin").string(), ':', env["PATH"]);
  env["ANTHROPIC_API_KEY"] = "dummy-key-for-the-stand-in";
  settings.erase("AGENT_CMD");
  settings["MAX_COST"] = "1";
  save_settings();
  ready();
  const auto hours = sh("date -d '-1 hour' +%H:%M") + '-' + sh("date -d '+1 hour' +%H:%M");
  ASSERT_EQ(ctl({"watch", hours, "--every", "0.2s"}).status, 0);
  await("the pull request", [&] { return holds(labels_of(1), "in-review"); });
  await_quiet_watch();
  ASSERT_EQ(report().json["session"]["costUsd"], 0.6);

  crash_daemon();
  ready();
  await("the cap", [&] { return ctl({"watch", "--list"}).out.contains("done for the night"); });
  // Alone, the second session would be well within the dollar.
  EXPECT_EQ(report().json["session"]["costUsd"], 0.6);

  ready();
  crash_daemon();
  await("the cap", [&] { return ctl({"watch", "--list"}).out.contains("done for the night"); });
  EXPECT_EQ(read_file(shared / "paid"), "1\n3\n");
}

}  // namespace
}  // namespace afk
