#include <set>

#include "agents/agent.hpp"
#include "common/json.hpp"
#include "support/scratch.hpp"

namespace afk {
namespace {

/// Real output of the four programs, talking to tests/tools/mock-model.mjs. Each is named for its program and its case.
std::string captured(const std::string& name) {
  return read_file(source_folder() / cat("tests/unit/captures/", name, ".jsonl"));
}

Observation replay(const std::string& name, std::optional<int> exit_status, const AgentOptions& options = {},
                   std::size_t chunk = 4096) {
  const auto bytes = captured(name);
  const auto reader = find_agent(name.substr(0, name.find('-')))->make_reader(options);
  for (std::size_t at = 0; at < bytes.size(); at += chunk) reader->feed(std::string_view(bytes).substr(at, chunk));
  return reader->conclude(exit_status);
}

struct CaptureGroup {
  Ending ending;
  /// Nothing: it had to be ended.
  std::optional<int> exit_status;
  const char* names;
  const char* detail = "";
};

TEST(Agents, EveryCaptureIsClassifiedRight) {
  constexpr auto away = Ending::provider_unavailable;
  const std::vector<CaptureGroup> groups{
      {Ending::normal, 0,
       "claude-success claude-bwrap claude-bwrap-no-git claude-bwrap-ro-config claude-bwrap-tmpdir claude-fallback "
       "claude-hook-bare "
       "claude-hook-deny claude-hook-exit1 claude-hook-exit2 claude-hook-repo-disables "
       "claude-hook-repo-disables-pinned "
       "claude-hook-repo-disables-sources claude-hook-stop-block claude-hook-stop-forever claude-hook-timeout "
       "claude-mcp "
       "claude-partial-messages claude-permission-denied claude-root-acceptedits claude-root-is-sandbox "
       "claude-session-errors "
       "claude-sigint-resume claude-sigterm-resume "
       "codex-success codex-bwrap codex-gpt55 codex-hook-continue-false-only codex-hook-deny codex-hook-exit1 "
       "codex-hook-exit2 "
       "codex-hook-halt codex-hook-post-halt codex-hook-stop-block codex-hook-stop-halt codex-hook-untrusted codex-mcp "
       "codex-root "
       "codex-sandbox-add-common codex-sandbox-add-four codex-sandbox-default codex-sandbox-nested "
       "codex-sandbox-workspace "
       "codex-sigint-resume codex-sigterm-resume "
       "gemini-success gemini-bwrap gemini-root gemini-root-resume opencode-success opencode-bwrap opencode-root "
       "opencode-root-resume"},
      {Ending::failed, 0,
       "claude-hook-continue-false-only claude-hook-halt claude-hook-post-halt claude-hook-stop-halt claude-sigint "
       "claude-sigint-during-request"},
      {Ending::failed, 1, "claude-max-turns codex-sigint codex-sigterm"},
      {Ending::failed, 130, "gemini-sigint opencode-sigint"},
      {Ending::failed, 137, "claude-sigkill-group codex-sigkill-group"},
      {Ending::failed, 143, "claude-sigterm claude-bwrap-sigterm gemini-sigterm opencode-sigterm"},
      {Ending::failed, std::nullopt,
       "claude-stall-headers claude-stall-stream codex-hook-stop-forever codex-no-server codex-stall-headers "
       "codex-stall-stream "
       "gemini-stall-stream opencode-stall-stream opencode-usage-limit"},
      {Ending::broken, 1,
       "claude-root claude-bwrap-ro-tmp claude-session-errors-no-verbose claude-session-errors-reuse "
       "claude-session-errors-unknown codex-bwrap-ro-config"},
      {Ending::out_of_share, 1, "claude-max-budget claude-max-budget-oauth"},
      {away, 1, "claude-usage-limit-oauth claude-fallback-usage-limit codex-usage-limit", "usage limit"},
      {away, 173, "gemini-usage-limit", "usage limit"},
      {away, 1,
       "claude-rate-limit claude-rate-limit-long claude-usage-limit-apikey codex-rate-limit opencode-rate-limit",
       "rate limit"},
      {away, 173, "gemini-rate-limit", "rate limit"},
      {away, 1,
       "claude-overloaded claude-max-retries codex-overloaded codex-max-retries-overloaded opencode-overloaded",
       "overloaded"},
      {away, 247, "gemini-overloaded", "overloaded"},
      {away, 1, "claude-no-server claude-stall-short codex-no-server-bounded codex-max-retries-stall",
       "cannot be reached"},
      {away, 1,
       "claude-auth claude-auth-oauth claude-session-errors-no-key codex-auth codex-max-retries-auth opencode-auth",
       "login"},
      {away, 145, "gemini-auth", "login"},
      {away, 1, "claude-no-credit codex-no-credit", "credit"},
  };
  std::set<std::string> left;
  for (const auto& file : fs::directory_iterator(source_folder() / "tests/unit/captures"))
    left.insert(file.path().stem());
  for (const auto& group : groups) {
    for (const auto& name : split(group.names, " ")) {
      const auto seen = replay(name, group.exit_status);
      EXPECT_EQ(name_of(seen.ending), name_of(group.ending)) << name << ": " << seen.detail;
      EXPECT_THAT(seen.detail, HasSubstr(group.detail)) << name;
      EXPECT_EQ(seen.needs_owner, holds({"login", "credit"}, group.detail)) << name;
      left.erase(name);
    }
  }
  EXPECT_THAT(left, ElementsAre("codex-rollout-token-count"));
}

TEST(Agents, ASuccessIsReadHoweverItIsCutUp) {
  for (const auto& name : agent_names()) {
    for (const std::size_t chunk : {1UL, 7UL, 100'000UL}) {
      const auto seen = replay(name + "-success", 0, {}, chunk);
      EXPECT_EQ(seen.final_message, "Done: committed hello.txt.") << name;
      EXPECT_EQ(seen.usage.input_tokens, 2400) << name;
      EXPECT_EQ(seen.usage.output_tokens, 100) << name;
      EXPECT_EQ(seen.usage.cost_usd > 0, find_agent(name)->names_cost) << name;
      EXPECT_THAT(seen.usage.agent_session, Not(IsEmpty())) << name;
    }
  }
}

TEST(Agents, SuccessNeedsTheLastEventAndExitZeroButNotEveryEventKnown) {
  for (const auto* agent : known_agents()) {
    const auto name = cat(agent->name, "-success");
    EXPECT_EQ(replay(name, 1).ending, Ending::failed) << name;
    const auto lines = split(captured(name), "\n");
    for (std::size_t count = 0; count <= lines.size(); ++count) {
      const auto reader = agent->make_reader({});
      for (std::size_t at = 0; at < count; ++at) reader->feed(lines[at] + "\n{\"type\":\"novelty\"}\n[7]\nnoise\n");
      EXPECT_EQ(reader->conclude(0).ending == Ending::normal, count == lines.size()) << name << count;
    }
  }
}

TEST(Agents, CostComesFromTheUsersPricesAndIsNeverGuessedWithoutACap) {
  const Price price{.input = 2, .cached_input = 0.5, .output = 10};
  const Prices prices{{"gpt-x", price}, {"gemini-2.5-pro", price}};
  constexpr double cost = (2000 * 2 + 400 * 0.5 + 100 * 10) / 1e6;
  EXPECT_DOUBLE_EQ(replay("codex-success", 0, {.model = "GPT-X", .prices = prices}).usage.cost_usd, cost);
  EXPECT_DOUBLE_EQ(replay("gemini-success", 0, {.prices = prices}).usage.cost_usd, cost);
  EXPECT_DOUBLE_EQ(replay("opencode-success", 0, {.model = "own/gpt-x", .prices = prices}).usage.cost_usd, cost);
  EXPECT_DOUBLE_EQ(replay("opencode-success", 0, {.prices = prices}).usage.cost_usd, 2 * 0.00381);
  EXPECT_EQ(replay("codex-success", 0, {.model = "other", .prices = prices}).usage.cost_usd, 0);
  EXPECT_GT(replay("codex-success", 0, {.model = "other", .max_cost = 1, .prices = prices}).usage.cost_usd, cost);
}

TEST(Agents, AResumedRunIsChargedOnlyForItself) {
  for (const auto* name :
       {"claude-sigint-resume", "claude-sigterm-resume", "gemini-root-resume", "opencode-root-resume"})
    EXPECT_EQ(replay(name, 0).usage.input_tokens, 1200) << name;
  EXPECT_DOUBLE_EQ(replay("claude-sigint-resume", 0).usage.cost_usd, 0.00504);

  const auto reader = codex().make_reader({});
  reader->read_transcript(first_line(captured("codex-rollout-token-count")), true);
  reader->feed(captured("codex-sigint-resume"));
  EXPECT_EQ(reader->conclude(0).usage.input_tokens, 1200);
}

TEST(Agents, AStatedResetIsKept) {
  EXPECT_TRUE(replay("claude-usage-limit-oauth", 1).retry_at);
  EXPECT_EQ(replay("opencode-rate-limit", 1).retry_at, time_from_seconds(1798908203.453));
  const auto reader = codex().make_reader({});
  for (const auto& line : split(captured("codex-rollout-token-count"), "\n")) reader->read_transcript(line, false);
  reader->feed(captured("codex-usage-limit"));
  const auto seen = reader->conclude(1);
  EXPECT_EQ(seen.retry_at, time_from_seconds(1798911711));
  EXPECT_EQ(seen.usage.input_tokens, 1200);
}

TEST(Agents, TheirOwnWordsAndOddSessionIdsCountForNothing) {
  const auto reader = codex().make_reader({});
  reader->feed(R"({"type":"thread.started","thread_id":"x; rm -rf ~"})"
               "\n"
               R"({"type":"item.completed","item":{"type":"agent_message","text":"You've hit your usage limit."}})"
               "\n"
               R"({"type":"turn.failed","error":{"message":"unexpected status 400 Bad Request: no rate limit here"}})");
  const auto seen = reader->conclude(1);
  EXPECT_EQ(seen.ending, Ending::failed);
  EXPECT_EQ(seen.usage.agent_session, "");
}

TEST(ClaudeCode, KnowsItsUsageBeforeItsResult) {
  const auto reader = claude_code().make_reader({});
  for (const auto& line : split(captured("claude-partial-messages"), "\n")) {
    if (!line.contains(R"("type":"result")")) reader->feed(line + '\n');
  }
  const auto whole = replay("claude-partial-messages", 0).usage;
  EXPECT_EQ(reader->usage_so_far().output_tokens, whole.output_tokens);
  EXPECT_EQ(reader->usage_so_far().unpriced_weight, whole.weight);
}

TEST(ClaudeCode, ReportsTheModelThatReallyRan) {
  EXPECT_THAT(replay("claude-fallback", 0).usage.model, HasSubstr("sonnet"));
}

TEST(GeminiCli, GivingUpOnALoopIsNoSuccess) {
  const auto reader = gemini_cli().make_reader({});
  reader->feed(R"({"type":"error","severity":"warning","message":"Loop detected, stopping execution"})"
               "\n"
               R"({"type":"result","status":"success"})");
  EXPECT_EQ(reader->conclude(0).ending, Ending::failed);
}

TEST(Opencode, AModelThatItDoesNotKnowIsNamedAsTheCause) {
  const auto reader = opencode().make_reader({});
  reader->feed(R"({"type":"error","error":{"name":"UnknownError","data":{"message":"Unexpected server error."}}})"
               "\n");
  reader->overhear(
      "timestamp=2027-01-07T06:50:06.328Z level=ERROR message=failed ref=err_1 "
      "error=\"Model not found: anthropic/old\" cause=\"a stack\"\n");
  const auto seen = reader->conclude(1);
  EXPECT_EQ(seen.ending, Ending::broken);
  EXPECT_THAT(seen.detail, AllOf(HasSubstr("Model not found: anthropic/old"), Not(HasSubstr("stack"))));
}

TEST(Opencode, UnderACapStartsNoSubAgentAndKeepsTheUsersOwnRules) {
  Variables environment{{"OPENCODE_PERMISSION", R"({"webfetch":"deny"})"}};
  opencode().set_variables({.is_capped = true}, "", environment);
  EXPECT_EQ(environment["OPENCODE_PERMISSION"], R"({"task":"deny","webfetch":"deny"})");
}

TEST(Logins, AKeyIsPassedOnOnlyWhenItIsTheOneCredentialOrIsNamed) {
  const Variables caller{
      {"ANTHROPIC_API_KEY", "a"}, {"CODEX_API_KEY", "b"}, {"GEMINI_API_KEY", "c"}, {"GROQ_API_KEY", "d"}};
  const Strings models{"groq/some-model"};
  for (const auto& [agent, key, login] :
       {std::tuple{&claude_code(), "ANTHROPIC_API_KEY", R"({"claudeAiOauth":{"accessToken":"a"}})"},
        {&codex(), "CODEX_API_KEY", R"({"tokens":{"access_token":"a"}})"},
        {&gemini_cli(), "GEMINI_API_KEY", R"({"refresh_token":"a"})"},
        {&opencode(), "GROQ_API_KEY", R"({"groq":{"type":"oauth"}})"}}) {
    const auto alone = agent->access({caller, {}, "", models});
    EXPECT_THAT(alone.environment, AllOf(Contains(Key(key)), Contains(Key(EndsWith("_API_KEY"))).Times(1)));
    const auto subscribed = agent->access({caller, {}, login, models});
    EXPECT_THAT(subscribed.environment, Not(Contains(Key(key))));
    EXPECT_THAT(subscribed.billing, HasSubstr(cat("your subscription; ", key, " is withheld")));
    EXPECT_EQ(agent->access({caller, {key}, login, models}).payment, Payment::by_token);
  }
}

TEST(Logins, OnlyNewerTokensAreTakenFromAnAttemptsCopy) {
  for (
      const auto& [agent, pattern] :
      {std::pair{&claude_code(), R"({"claudeAiOauth":{"accessToken":"a#","expiresAt":#000,"refreshToken":"b#"}})"},
       {&codex(),
        R"({"last_refresh":"202#-01-01T00:00:00Z","tokens":{"access_token":"a#","id_token":"i#","refresh_token":"b#"}})"},
       {&opencode(), R"({"openai":{"access":"a#","expires":#000,"refresh":"b#","type":"oauth"}})"}}) {
    const auto old = replace_all(pattern, "#", "1");
    const auto newer = replace_all(pattern, "#", "2");
    const auto planted = replace_all(newer, "}}", R"(,"planted":1},"more":{"type":"oauth"}})");
    EXPECT_EQ(parse_json(agent->refresh_login(old, planted).value_or("")), parse_json(newer)) << agent->name;
    EXPECT_EQ(agent->refresh_login(newer, old), std::nullopt);
    EXPECT_EQ(agent->refresh_login(old, replace_all(newer, "b2", "")), std::nullopt);
    EXPECT_EQ(agent->refresh_login("", newer), std::nullopt);
    EXPECT_THAT(agent->login_secrets(newer), IsSupersetOf({"a2", "b2"}));
  }
  EXPECT_EQ(claude_code().login_expiry(R"({"claudeAiOauth":{"expiresAt":7000}})"), time_from_seconds(7));
  EXPECT_EQ(opencode().login_expiry(R"({"a":{"expires":0},"b":{"expires":9000},"c":{"expires":7000}})"),
            time_from_seconds(7));
  EXPECT_EQ(codex().login_expiry(R"({"tokens":{"access_token":"e30.eyJleHAiOjd9.x"}})"), time_from_seconds(7));
}

}  // namespace
}  // namespace afk
