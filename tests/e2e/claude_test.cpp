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

}  // namespace
}  // namespace afk
