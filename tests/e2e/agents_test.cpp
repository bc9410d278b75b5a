// The four real programs, in the sandbox, against the scripted model.

#include "support/model_server.hpp"

namespace afk {
namespace {

Json runs(const std::string& command) { return {{"shell", command}}; }
Json ends_with(const std::string& text) { return {{"text", text}}; }

class Vendors : public ClaudeWorld {
 protected:
  Vendors() {
    env["PATH"] += ':' + find_program("node", value_of(own_environment(), "PATH")).value().parent_path().string();
    env.insert({{"CODEX_API_KEY", "dummy-codex-key"},
                {"GEMINI_API_KEY", "dummy-gemini-key"},
                {"OPENCODE_DISABLE_MODELS_FETCH", "1"}});
    write_file(home / ".gemini/settings.json",
               R"({"security":{"auth":{"selectedType":"gemini-api-key"}},"privacy":{"usageStatisticsEnabled":false},)"
               R"("general":{"enableAutoUpdate":false,"enableAutoUpdateNotification":false}})");
  }

  static std::string model_of(const std::string& agent) {
    return Variables{{"claude", "sonnet"},
                     {"codex", "gpt-5.5"},
                     {"gemini", "gemini-2.5-pro"},
                     {"opencode", "anthropic/claude-sonnet-4-6"}}
        .at(agent);
  }

  void use(const std::string& agent) {
    settings["AGENT"] = agent;
    settings["MODEL"] = model_of(agent);
  }

  /// Whatever else a program would fetch goes to the same server, which has nothing.
  void all_say(const Json& steps) {
    model_says(steps);
    const auto url = env["ANTHROPIC_BASE_URL"];
    env["GOOGLE_GEMINI_BASE_URL"] = env["npm_config_registry"] = env["HTTPS_PROXY"] = url;
    env["NO_PROXY"] = "127.0.0.1";
    env["CODEX_REFRESH_TOKEN_URL_OVERRIDE"] = url + "/oauth/token";
    write_file(home / ".codex/config.toml",
               cat("model_provider = 'mock'\nchatgpt_base_url = '", url,
                   "'\ncheck_for_update_on_startup = false\n[analytics]\nenabled = false\n",
                   "[features]\nplugins = false\napps = false\n[model_providers.mock]\nname = "
                   "'mock'\nrequires_openai_auth = true\n",
                   "request_max_retries = 0\nstream_max_retries = 0\nbase_url = '", url, "/v1'\n"));
    write_file(home / ".config/opencode/opencode.json",
               dump({{"provider", {{"anthropic", {{"options", {{"baseURL", url + "/v1"}}}}}}}}));
  }

  void list_prices() const {
    const Json price{{"input", 2}, {"cachedInput", 0.5}, {"output", 10}};
    write_file(home / ".config/afkd/config.json", dump({{"prices", {{"gpt-5.5", price}, {"gemini-2.5-pro", price}}}}));
  }

  /// The requests that took a step of the script.
  [[nodiscard]] std::vector<Json> turns() const {
    std::vector<Json> taken;
    for (const auto& line : split(requests(), "\n")) {
      const auto entry = parse_json(line).value();
      if (member(entry, "step").is_object() && entry["step"] != ends_with("ok")) taken.push_back(entry);
    }
    return taken;
  }

  void log_in_to_codex(const std::string& claims) {
    env.erase("CODEX_API_KEY");
    const auto token = cat("e30.", claims, ".dummy");
    write_file(home / ".codex/auth.json", dump({{"auth_mode", "chatgpt"},
                                                {"last_refresh", "2020-01-01T00:00:00Z"},
                                                {"tokens",
                                                 {{"id_token", token},
                                                  {"access_token", token},
                                                  {"refresh_token", "dummy-first-refresh"},
                                                  {"account_id", "dummy"}}}}));
  }

  static constexpr const char* expired = "eyJleHAiOjd9";
  static constexpr const char* good_for_centuries = "eyJleHAiOjk5OTk5OTk5OTl9";
};

class EachAgent : public Vendors, public WithParamInterface<const char*> {
 protected:
  EachAgent() { use(GetParam()); }
};
INSTANTIATE_TEST_SUITE_P(Real, EachAgent, Values("claude", "codex", "gemini", "opencode"),
                         [](const auto& one) { return one.param; });

TEST_P(EachAgent, ImplementsAndReviewsInTheSandbox) {
  settings.erase("PIPELINE");
  list_prices();
  task("a", "", "Say hello in a file, as @nobody/asked on /the/list.");
  all_say({runs(cat("echo hello > hello.txt; ls ", repo.string(),
                    " > seen.txt; afkctl tick > tick.txt; env; git add -A; git commit -m Hello")),
           ends_with("I wrote hello.txt."), ends_with("It is right.\n<review>OK</review>")});
  const auto settings_before = sh("cd; find . -type f | sort | xargs cksum");
  const auto night = run();
  ASSERT_EQ(night.states(), "a:proven") << night << ctl({"logs", "a"}).out;
  EXPECT_EQ(sh(cat("git log -1 --format=%s ", night.branch("a"))), "Hello");
  EXPECT_EQ(sh(cat("git show ", night.branch("a"), ":seen.txt")), "");
  EXPECT_THAT(sh(cat("git show ", night.branch("a"), ":tick.txt")), HasSubstr("status=active"));

  const auto& attempt = night.task("a")["history"][0];
  EXPECT_THAT(text_at(attempt, "model"), HasSubstr(settings["MODEL"]));
  EXPECT_EQ(night.json["session"]["tokens"], 3 * 1250);
  EXPECT_GT(attempt["costUsd"], 0);
  EXPECT_THAT(ctl({"logs", "a"}).out, AllOf(HasSubstr("echo hello"), Not(ContainsRegex("dummy-[a-z]+-key"))));
  EXPECT_EQ(sh("cd; find . -type f | sort | xargs cksum"), settings_before);
}

TEST_P(EachAgent, GoesOnInItsOwnSessionAfterAUsageLimit) {
  settings["MAX_ATTEMPTS"] = "1";
  if (settings["AGENT"] == "claude") env["CLAUDE_CODE_OAUTH_TOKEN"] = "dummy-oauth-token";
  task("a", "", "Remember the word heron.");
  // opencode would sit the wait out, so it gets one that is too long for that.
  all_say({runs("echo half > half.txt"),
           {{"error", "usage_limit"}, {"resetIn", settings["AGENT"] == "opencode" ? 3600 : 4}},
           runs("test -e half.txt && echo rest > rest.txt"),
           ends_with("Done.")});
  const auto night = run();
  ASSERT_EQ(night.states(), "a:proven") << night << ctl({"logs", "a"}).out;
  const auto& history = night.task("a")["history"];
  EXPECT_THAT(text_at(history[0], "stopReason"), EndsWith("limit is reached"));
  EXPECT_EQ(history[1]["agentSession"], history[0]["agentSession"]);
  EXPECT_THAT(dump(turns().back()["request"]),
              AllOf(HasSubstr("heron"), HasSubstr("echo half"), HasSubstr("You were interrupted")));
  EXPECT_EQ(night.json["session"]["tokens"], 3 * 1250);
  EXPECT_THAT(files_in(night.branch("a")), IsSupersetOf({"half.txt", "rest.txt"}));
}

TEST_P(EachAgent, GoesOnInItsOwnSessionAfterARestartInAnotherWorktree) {
  task("a", "", "Remember the word heron.");
  all_say({runs("pwd > first.txt"), runs(cat("touch ", shared.string(), "/reached.a; ", shared.string(), "/sleep 600")),
           runs("pwd > second.txt"), ends_with("Done.")});
  detach();
  await_agent("a");
  ASSERT_EQ(ctl({"shutdown"}).status, 0);
  sh("cd $AFKD_HOME/sessions/*/worktrees; for slot in [0-9]; do mv $slot 1$slot; done");
  const auto night = report({"wait"});
  ASSERT_EQ(night.states(), "a:proven") << night << ctl({"logs", "a"}).out;
  const auto& history = night.task("a")["history"];
  EXPECT_EQ(history[1]["agentSession"], history[0]["agentSession"]);
  EXPECT_THAT(dump(turns().back()["request"]), AllOf(HasSubstr("heron"), HasSubstr("pwd > first.txt")));
  EXPECT_EQ(sh(cat("git show ", night.branch("a"), ":second.txt")),
            sh(cat("git show ", night.branch("a"), ":first.txt")));
  EXPECT_EQ(history[1]["tokens"], 2 * 1250);
  EXPECT_THAT(sh(cat("cat ", state.string(), "/sessions/*/attempts/", dump(history[1]["id"]), "/slot")),
              Ne(sh(cat("dirname $(git show ", night.branch("a"), ":first.txt)"))));
}

TEST_P(EachAgent, IsStoppedAtACapOnCost) {
  list_prices();
  task("a");
  all_say(Json::array({runs("date +%N >> work.txt; sleep 0.3")}));
  const auto night = run({"--max-cost", "0.01"});
  EXPECT_EQ(night.code, 42) << night;
  // No response costs less than a quarter of a cent, nor more than 0.4 cents.
  EXPECT_THAT(night.json["session"]["costUsd"].get<double>(), AllOf(Ge(0.01), Le(0.014)));
  EXPECT_THAT(turns(), SizeIs(Le(5)));
}

TEST_F(Vendors, OneReviewsAnothersWorkAndATaskChoosesItsOwn) {
  use("claude");
  settings.erase("PIPELINE");
  settings.insert({{"REVIEW_AGENT", "gemini"}, {"REVIEW_MODEL", model_of("gemini")}});
  task("a", "", "Agent: codex");
  all_say({runs("touch a.txt"), ends_with("Done."), ends_with("<review>OK</review>")});
  const auto printed = try_run();
  ASSERT_EQ(printed.status, 0) << printed.out << ctl({"logs", "a"}).out;
  EXPECT_THAT(printed.err, HasSubstr("no price for gemini-2.5-pro"));
  EXPECT_EQ(report().json["session"]["costUsd"], 0);
  const auto taken = turns();
  EXPECT_EQ(taken.front()["path"], "/v1/responses");
  EXPECT_THAT(text_at(taken.front()["request"], "model"), StartsWith("gpt"));
  EXPECT_THAT(text_at(taken.back(), "path"), HasSubstr("gemini-2.5-pro"));
}

TEST_F(Vendors, SettingsThatAreLinkedFromDotfilesAreFound) {
  task("a", "", "Agent: codex");
  task("b", "", "Agent: opencode\nModel: " + model_of("opencode"));
  settings.erase("AGENT_CMD");
  env["OPENAI_API_KEY"] = env.extract("CODEX_API_KEY").mapped();
  all_say(Json::array({ends_with("<promise>ALREADY DONE</promise>")}));
  sh("cd; mkdir dotfiles; for name in .codex .config; do mv $name dotfiles; ln -s ~/dotfiles/$name; done");
  const auto night = run({"--for", "2m"});
  EXPECT_EQ(night.states(), "a:unchanged b:unchanged") << night;
  EXPECT_EQ(turns().at(0)["authorization"], "Bearer dummy-codex-key");
}

TEST_F(Vendors, AFailureCanBeTakenOverInItsAgentsSession) {
  settings["MAX_ATTEMPTS"] = "1";
  task("a", "", "Remember the word heron.");
  for (const std::string agent : {"codex", "gemini"}) {
    use(agent);
    all_say({runs("touch BROKEN"), {{"error", "usage_limit"}, {"resetIn", 1}}, ends_with("Done.")});
    const auto printed = try_run({"--fresh"}).out;
    const auto start = printed.find("Take over: ");
    ASSERT_NE(start, std::string::npos) << printed;
    // As it is printed, it would wait for a keyboard.
    const auto command = replace_all(first_line(printed.substr(start + 11)), "codex resume", "codex exec resume");
    sh(cat(command, agent == "gemini" ? " --skip-trust -m gemini-2.5-pro -p" : "", " 'It is I.'"));
    EXPECT_THAT(dump(turns().back()["request"]), AllOf(HasSubstr("heron"), HasSubstr("It is I."))) << agent;
  }
}

TEST_F(Vendors, ACapThatCouldNotBindIsRefused) {
  task("a");
  use("codex");
  EXPECT_THAT(try_run({"--max-cost", "5"}).err,
              AllOf(HasSubstr("could not bind"), HasSubstr(R"("prices": {"gpt-5.5")")));
  use("gemini");
  EXPECT_THAT(try_run({"--max-weekly", "5"}).err, HasSubstr("gemini does not report one"));
  EXPECT_EQ(ctl({"status"}).status, 43);
}

TEST_F(Vendors, UsageIsFollowedWithNoSandboxToo) {
  use("codex");
  settings["SANDBOX"] = "0";
  task("a");
  all_say(Json::array({runs("date +%N >> work.txt; sleep 0.3")}));
  EXPECT_THAT(run({"--max-tokens", "3k"}).json["session"]["tokens"].get<int>(), AllOf(Ge(3000), Le(3000 + 1250)));
}

TEST_F(Vendors, ASessionThatIsGoneIsStartedAnewAtNoCost) {
  use("codex");
  settings["MAX_ATTEMPTS"] = "1";
  task("a", "", "Remember the word heron.");
  all_say({runs("touch half.txt"), {{"error", "auth"}}, runs("touch rest.txt"), ends_with("Done.")});
  detach();
  await("the refusal", [&] { return report().states() == "a:waiting"; });
  sh(cat("rm -r ", state.string(), "/sessions/*/attempts/*/transcripts/*"));
  ctl({"resume"});
  const auto night = report({"wait"});
  EXPECT_EQ(night.states(), "a:proven") << night;
  EXPECT_THAT(dump(turns().back()["request"]), AllOf(HasSubstr("heron"), Not(HasSubstr("touch half.txt"))));
}

TEST_F(Vendors, CodexIsHeldToAShareOfItsWeek) {
  use("codex");
  log_in_to_codex(good_for_centuries);
  task("a");
  const auto at = [](int percent) {
    return Json{{"shell", "date +%N >> work.txt"},
                {"utilization", 0.1},
                {"headers",
                 {{"x-codex-secondary-used-percent", percent},
                  {"x-codex-secondary-window-minutes", 10080},
                  {"x-codex-secondary-reset-at", 9999999999}}}};
  };
  all_say({at(30), at(33), at(36)});
  EXPECT_THAT(try_run({"--max-weekly", "5"}).err, StartsWith("Budget exhausted: its 5% of the weekly allowance"));
}

TEST_F(Vendors, SandboxesThatStartTogetherRefreshALoginOnce) {
  use("codex");
  log_in_to_codex(expired);
  for (const auto* id : {"a", "b", "c"}) task(id);
  all_say(Json::array({ends_with("<promise>ALREADY DONE</promise>")}));
  const auto night = run({"-j", "3", "--for", "2m"});
  EXPECT_EQ(night.states(), "a:unchanged b:unchanged c:unchanged") << night;
  EXPECT_THAT(split(requests(), "\n"), Contains(HasSubstr("/oauth/token")).Times(1));
  ASSERT_THAT(turns(), SizeIs(3));
  for (const auto& turn : turns()) EXPECT_THAT(text_at(turn, "authorization"), EndsWith(".refreshed"));
  EXPECT_THAT(read_file(home / ".codex/auth.json"),
              AllOf(HasSubstr("dummy-refresh_mock"), Not(HasSubstr("dummy-first-refresh"))));
}

TEST_F(Vendors, ARefusalDuringAnothersRefreshIsNoLostLogin) {
  use("codex");
  log_in_to_codex(good_for_centuries);
  task("a");
  const auto cue = [&](const char* name) { return (shared / name).string(); };
  all_say(
      {runs(cat("touch a.txt ", cue("reached.a"), "; until grep -q elsewhere ~/.codex/auth.json; do sleep 0.05; done")),
       {{"error", "no_credit"}},
       ends_with("Done.")});
  detach({"--for", "3m"});
  await_agent("a");
  const auto login = home / ".codex/auth.json";
  replace_file(login, replace_all(replace_all(read_file(login), "2020", "2021"), "first-refresh", "from-elsewhere"));
  const auto night = report({"wait"});
  EXPECT_EQ(night.states(), "a:proven") << night;
  EXPECT_THAT(text_at(night.task("a")["history"][0], "stopReason"), HasSubstr("being refreshed"));
}

}  // namespace
}  // namespace afk
