#include "support/model_server.hpp"

namespace afk {
namespace {

using Claude = ClaudeWorld;

Json shell(const std::string& command) { return {{"shell", command}}; }
Json says(const std::string& text) { return {{"text", text}}; }

TEST_F(Claude, ImplementsAndReviewsInTheSandboxThroughToAProvenBranch) {
  settings.erase("PIPELINE");
  settings["MODEL"] = "sonnet";
  task("a", "", "Say hello in a file.");
  model_says(
      {shell(cat("echo hello > hello.txt; ls ", repo.string(), " > seen.txt; env; git add -A; git commit -m Hello")),
       says("I wrote hello.txt."), says("It is right.\n<review>OK</review>")});
  const auto night = run();
  ASSERT_EQ(night.states(), "a:proven") << night << ctl({"logs", "a"}).out;
  EXPECT_EQ(sh(cat("git show ", night.branch("a"), ":hello.txt")), "hello");
  EXPECT_EQ(sh(cat("git show ", night.branch("a"), ":seen.txt")), "");

  const auto& attempt = night.task("a")["history"][0];
  EXPECT_THAT(text_at(attempt, "model"), HasSubstr("sonnet"));
  EXPECT_THAT(text_at(attempt, "agentSession"), SizeIs(36));
  EXPECT_EQ(attempt["tokens"], 2 * (1000 + 200 + 50));
  EXPECT_GT(night.json["session"]["costUsd"], attempt["costUsd"]);
  EXPECT_THAT(ctl({"logs", "a"}).out, AllOf(HasSubstr("> Bash: echo hello"), Not(HasSubstr("dummy-api-key"))));
}

TEST_F(Claude, ASubscriberIsNotBilledThroughAKeyInTheirEnvironment) {
  write_file(home / ".claude/.credentials.json",
             R"({"claudeAiOauth":{"accessToken":"dummy-oauth-token","refreshToken":"dummy-refresh-token",)"
             R"("expiresAt":99999999999999,"scopes":["user:inference"],"subscriptionType":"max"}})");
  task("a");
  model_says({shell("echo ${ANTHROPIC_API_KEY:-none} > key.txt; echo planted > ~/.claude/settings.local.json"),
              says("Done.")});
  const auto night = try_run();
  ASSERT_EQ(night.status, 0) << night.out << ctl({"logs", "a"}).out;
  EXPECT_THAT(night.out, HasSubstr("your subscription; ANTHROPIC_API_KEY is withheld"));
  EXPECT_EQ(sh(cat("git show ", report().branch("a"), ":key.txt")), "none");
  EXPECT_EQ(sh("ls -A ~/.claude"), ".credentials.json");
}

TEST_F(Claude, AQuestionInPlaceOfWorkIsAFailedAttempt) {
  task("a");
  model_says(Json::array({says("Which colour would you like?")}));
  const auto night = run();
  EXPECT_EQ(night.states(), "a:failed");
  EXPECT_EQ(night.reason("a"), "the agent changed nothing, after 2 attempts");
}

TEST_F(Claude, AUsageLimitPausesItChargesNothingAndTheWorkGoesOn) {
  settings["MAX_ATTEMPTS"] = "1";
  env["CLAUDE_CODE_OAUTH_TOKEN"] = "dummy-oauth-token";
  task("a");
  model_says({shell("echo half > half.txt"),
              {{"error", "usage_limit"}, {"resetIn", 4}},
              shell("test -e half.txt && echo rest > rest.txt"),
              says("Done.")});
  const auto night = run();
  ASSERT_EQ(night.states(), "a:proven") << night;
  EXPECT_EQ(night.task("a")["history"][0]["stopReason"], "Claude's usage limit is reached");
  EXPECT_THAT(files_in(night.branch("a")), IsSupersetOf({"half.txt", "rest.txt"}));
}

TEST_F(Claude, AResetPastTheDeadlineEndsTheNightAtOnce) {
  env["CLAUDE_CODE_OAUTH_TOKEN"] = "dummy-oauth-token";
  task("a");
  model_says(Json::array({{{"error", "usage_limit"}, {"resetIn", 7200}}}));
  const auto night = try_run({"--for", "1h"});
  EXPECT_EQ(night.status, 42);
  EXPECT_THAT(night.err, HasSubstr("which is past the deadline"));
}

TEST_F(Claude, ARefusedKeyPausesAndAlertsUntilItsOwnerResumes) {
  settings["NOTIFY_CMD"] = cat("echo \"$AFK_MESSAGE\" >> ", shared.string(), "/notices");
  task("a");
  task("b");
  model_says({{{"error", "auth"}}, shell("touch a.txt"), says("Done."), shell("touch b.txt"), says("Done.")});
  detach();
  await("the alert", [&] { return noted("notices").contains("refused the login or key"); });
  EXPECT_EQ(report().states(), "a:waiting b:waiting");
  ctl({"resume"});
  EXPECT_EQ(report({"wait"}).code, 0);
}

TEST_F(Claude, CapsHoldAcrossAgentsThatWouldNeverEnd) {
  for (const auto* id : {"a", "b", "c"}) task(id);
  // Each response is 1,250 tokens, and at this model's prices $0.00252.
  settings["MODEL"] = "sonnet";
  model_says(Json::array({shell("date +%N >> work.txt")}));
  const auto by_cost = run({"-j", "2", "--max-cost", "0.02"});
  EXPECT_EQ(by_cost.code, 42);
  EXPECT_EQ(by_cost.states(), "a:unfinished b:unfinished c:unfinished");
  const auto responses = static_cast<double>(lines_of(requests()).size());
  EXPECT_THAT(by_cost.json["session"]["costUsd"].get<double>(),
              AllOf(Ge(0.02), Le(0.02 + 2 * 0.00252), Le(responses * 0.00252 + 1e-6)));

  const auto by_tokens = run({"-j", "2", "--max-tokens", "10k"});
  EXPECT_EQ(by_tokens.code, 42);
  EXPECT_THAT(by_tokens.json["session"]["tokens"].get<int>(), AllOf(Ge(10'000), Le(10'000 + 2 * 1250)));
}

TEST_F(Claude, AShareOfTheWeekHoldsForASubscription) {
  task("a");
  EXPECT_THAT(try_run({"--max-weekly", "5"}).err, HasSubstr("only a subscription has one"));
  env["CLAUDE_CODE_OAUTH_TOKEN"] = "dummy-oauth-token";
  const auto at = [](double week) {
    return Json{{"shell", "date +%N >> work.txt"},
                {"utilization", week},
                {"headers", {{"anthropic-ratelimit-unified-7d-utilization", week}}}};
  };
  model_says({at(0.30), at(0.33), at(0.36)});
  const auto night = try_run({"--max-weekly", "5"});
  EXPECT_THAT(night.err, StartsWith("Budget exhausted: its 5% of the weekly allowance"));
}

TEST_F(Claude, TheReportOfAFailureSaysHowToTakeOverItsSession) {
  settings["MAX_ATTEMPTS"] = "1";
  task("a", "", "Remember the word heron.");
  model_says({shell("touch BROKEN"), says("Done.")});
  const auto printed = try_run().out;
  const auto start = printed.find("Take over: ");
  ASSERT_NE(start, std::string::npos) << printed;
  const auto session = text_at(report().task("a")["history"][0], "agentSession");
  EXPECT_THAT(sh(cat(first_line(printed.substr(start + 11)), " -p --output-format json 'Go on.' && ls")),
              AllOf(HasSubstr(session), HasSubstr("BROKEN")));
}

}  // namespace
}  // namespace afk
