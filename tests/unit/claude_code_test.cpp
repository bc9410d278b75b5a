#include "agents/agent.hpp"
#include "support/scratch.hpp"

namespace afk {
namespace {

/// The captures are real output of Claude Code 2.1, talking to tests/tools/mock-model.mjs.
Observation replay(const std::string& name, int exit_status, std::size_t chunk = 4096) {
  const auto bytes = read_file(source_folder() / cat("tests/unit/captures/claude-", name, ".jsonl"));
  const auto reader = claude_code().make_reader();
  for (std::size_t at = 0; at < bytes.size(); at += chunk) reader->feed(std::string_view(bytes).substr(at, chunk));
  return reader->conclude(exit_status);
}

TEST(ClaudeCode, ReadsASuccessHoweverItIsCutUp) {
  for (const std::size_t chunk : {1UL, 7UL, 100'000UL}) {
    const auto seen = replay("success", 0, chunk);
    EXPECT_EQ(seen.ending, Ending::normal);
    EXPECT_EQ(seen.usage.input_tokens, 2400);
    EXPECT_EQ(seen.usage.output_tokens, 100);
    EXPECT_GT(seen.usage.cost_usd, 0);
  }
}

TEST(ClaudeCode, KnowsItsUsageBeforeItsResult) {
  const auto reader = claude_code().make_reader();
  for (const auto& line :
       split(read_file(source_folder() / "tests/unit/captures/claude-partial-messages.jsonl"), "\n")) {
    if (!line.contains(R"("type":"result")")) reader->feed(line + '\n');
  }
  const auto whole = replay("partial-messages", 0).usage;
  EXPECT_EQ(reader->usage_so_far().output_tokens, whole.output_tokens);
  EXPECT_EQ(reader->usage_so_far().unpriced_weight, whole.weight);
}

TEST(ClaudeCode, TellsAnAbsentProviderFromFailedWork) {
  for (const auto* name : {"usage-limit-oauth", "auth", "no-credit", "overloaded", "no-server", "rate-limit-long"}) {
    EXPECT_EQ(replay(name, 1).ending, Ending::provider_unavailable) << name;
  }
  EXPECT_TRUE(replay("usage-limit-oauth", 1).retry_at);
}

TEST(ClaudeCode, ExitZeroAloneIsNoSuccessNorIsTheResultAlone) {
  EXPECT_EQ(replay("sigint", 0).ending, Ending::failed);
  EXPECT_EQ(replay("hook-halt", 0).ending, Ending::failed);
  EXPECT_EQ(replay("sigterm", 143).ending, Ending::failed);
  EXPECT_EQ(replay("success", 1).ending, Ending::failed);
}

TEST(ClaudeCode, ReportsTheModelThatReallyRan) { EXPECT_THAT(replay("fallback", 0).usage.model, HasSubstr("sonnet")); }

TEST(ClaudeCode, PassesAKeyOnOnlyWhenItIsTheOneCredentialOrIsNamed) {
  const Variables caller{{"ANTHROPIC_API_KEY", "dummy"}};
  const auto* login = R"({"claudeAiOauth":{"accessToken":"a"}})";
  EXPECT_THAT(claude_code().access(caller, {}, "").environment, Contains(Key("ANTHROPIC_API_KEY")));
  EXPECT_THAT(claude_code().access(caller, {}, login).environment, Not(Contains(Key("ANTHROPIC_API_KEY"))));
  EXPECT_THAT(claude_code().access(caller, {"ANTHROPIC_API_KEY"}, login).billing, HasSubstr("API key"));
}

TEST(ClaudeCode, TakesOnlyNewerTokensFromAnAttemptsLogin) {
  const auto* old = R"({"claudeAiOauth":{"accessToken":"a","expiresAt":1,"refreshToken":"b"}})";
  const auto* newer = R"({"claudeAiOauth":{"accessToken":"c","expiresAt":2,"refreshToken":"d"},"planted":1})";
  EXPECT_EQ(claude_code().refresh_login(old, newer),
            R"({"claudeAiOauth":{"accessToken":"c","expiresAt":2,"refreshToken":"d"}})");
  EXPECT_EQ(claude_code().refresh_login(newer, old), std::nullopt);
}

}  // namespace
}  // namespace afk
