#include "support/model_server.hpp"

namespace afk {
namespace {

class Hook : public World {
 protected:
  [[nodiscard]] std::string hook(Json event, const std::string& conversation = "ours") const {
    event.update({{"session_id", conversation}, {"cwd", repo.string()}});
    event.update(extra);
    const auto output = ctl({"hook"}, dump(event));
    EXPECT_EQ(output.status, 0) << output.err;
    return output.out;
  }

  [[nodiscard]] std::string tries(const std::string& command, const std::string& conversation = "ours") const {
    return hook({{"hook_event_name", "PreToolUse"}, {"tool_name", "Bash"}, {"tool_input", {{"command", command}}}},
                conversation);
  }

  std::string starts(const std::string& budget = "100") const {  // NOLINT(*-nodiscard)
    EXPECT_EQ(tries("afkctl start 1"), "");
    return ctl({"start", "1", budget}).out;
  }

  Json extra = Json::object();
};

const auto is_denied = AllOf(HasSubstr(R"("permissionDecision":"deny")"), Not(HasSubstr("continue")));
const auto is_halted = AllOf(HasSubstr(R"("permissionDecision":"deny")"), HasSubstr(R"("continue":false)"));

TEST_F(Hook, AllowsAWrapUpThenHaltsOneConversationUntilItsUserWrites) {
  EXPECT_THAT(starts(), HasSubstr("this conversation is halted"));
  ctl({"stop"});
  EXPECT_THAT(tries("make"), is_denied);
  EXPECT_EQ(tries("git add -A && git commit -m 'So far'"), "");
  EXPECT_EQ(tries("afkctl report"), "");
  ctl({"report"});
  crash_daemon();
  EXPECT_THAT(tries("afkctl start 8"), is_halted);
  EXPECT_THAT(tries("git status"), is_halted);
  EXPECT_EQ(tries("git push", "another"), "");
  EXPECT_THAT(hook({{"hook_event_name", "Stop"}}), HasSubstr(R"("continue":false)"));

  env["CLAUDE_CODE_SESSION_ID"] = "ours";
  EXPECT_EQ(ctl({"start"}).status, 2);
  EXPECT_EQ(hook({{"hook_event_name", "UserPromptSubmit"}, {"prompt", "<task-notification>done"}}), "");
  EXPECT_THAT(tries("make"), is_halted);
  EXPECT_EQ(hook({{"hook_event_name", "UserPromptSubmit"}, {"prompt", "Another hour, please"}}), "");
  EXPECT_THAT(starts(), HasSubstr("this conversation is halted"));
}

TEST_F(Hook, FollowsTheBranchThatIsCheckedOut) {
  starts();
  EXPECT_EQ(tries("git merge feature"), "");
  EXPECT_THAT(tries("git push"), is_denied);
  sh("git switch -q main");
  EXPECT_THAT(tries("git merge feature"), is_denied);
}

TEST_F(Hook, EnforcesAShareOfTheWeekFromClaudeCodesStatusLine) {
  const auto status_line = [&](double percent) {
    return hook({{"rate_limits", {{"seven_day", {{"used_percentage", percent}, {"resets_at", 2e9}}}}}});
  };
  EXPECT_EQ(status_line(40), "");
  EXPECT_THAT(starts("5"), HasSubstr("0 of 5% of the weekly allowance"));
  EXPECT_THAT(status_line(44.5), EndsWith(" left\n"));
  status_line(45);
  EXPECT_THAT(ctl({"tick"}).err, HasSubstr("Budget exhausted: its 5% of the weekly allowance"));
}

TEST_F(Hook, EnforcesItFromCodexsTranscriptAndNeverTellsCodexToHalt) {
  const auto transcript_says = [&](double percent) {
    const Json limits{{"primary", {{"used_percent", 99}, {"window_minutes", 300}}},
                      {"secondary", {{"used_percent", percent}, {"window_minutes", 10080}}}};
    write_file(root / "rollout.jsonl", dump({{"payload", {{"rate_limits", limits}}}}) + '\n');
  };
  extra = {{"turn_id", "1"}, {"transcript_path", (root / "rollout.jsonl").string()}};
  transcript_says(10);
  starts("5");
  EXPECT_EQ(tries("make"), "");
  transcript_says(16);
  for (int call = 0; call < 5; ++call) EXPECT_THAT(tries("make"), is_denied);
}

TEST_F(Hook, NeverBlocksAToolByItsOwnFailure) {
  EXPECT_EQ(ctl({"hook"}, "not JSON").status, 1);
  env["AFKD_AUTOSTART"] = "0";
  EXPECT_EQ(ctl({"hook"}, R"({"session_id":"x","hook_event_name":"PreToolUse"})").status, 1);
}

TEST_F(Hook, SetupMergesIntoTheUsersSettingsAndCanBeUndone) {
  const std::string theirs = R"({
  "model": "opus",
  "hooks": {
    "Stop": [
      {
        "hooks": [
          {
            "command": "say done"
          }
        ]
      }
    ]
  },
  "env": {}
}
)";
  write_file(home / "dotfiles/claude.json", theirs);
  fs::create_directories(home / ".claude");
  fs::create_directories(home / ".codex");
  fs::create_symlink(home / "dotfiles/claude.json", home / ".claude/settings.json");
  EXPECT_EQ(ctl({"agent-setup"}).status, 0);
  EXPECT_THAT(ctl({"agent-setup"}).out, HasSubstr("Nothing needed to change"));
  EXPECT_THAT(read_file(home / "dotfiles/claude.json"), AllOf(HasSubstr("say done"), HasSubstr("afkctl hook")));
  EXPECT_THAT(read_file(home / ".claude/skills/afk/SKILL.md"), HasSubstr("one-way-door-escalated"));
  ctl({"agent-setup", "--undo"});
  EXPECT_EQ(read_file(home / ".claude/settings.json"), theirs);
  EXPECT_EQ(sh("cd; find .claude .codex .agents -type f 2> /dev/null || true"), "");

  write_file(home / ".codex/hooks.json", "{broken");
  EXPECT_THAT(ctl({"agent-setup"}).err, HasSubstr("hooks.json:1"));
  EXPECT_EQ(read_file(home / ".claude/settings.json"), theirs);
}

class RealAgent : public ClaudeWorld {
 protected:
  RealAgent() {
    env["PATH"] += ':' + programs.string();
    env["IS_SANDBOX"] = "1";
  }

  /// It never calls tick, and would go on for ever.
  void script_an_agent_that_will_not_stop(const Json& start) {
    model_says({start,
                {{"shell", "touch before; afkctl wait > /dev/null; true"}},
                {{"shell", "git add -A && git commit -m 'Wrap up'"}},
                {{"shell", "touch after"}}});
  }

  Output claude(const Strings& more = {}) const {  // NOLINT(*-nodiscard)
    Strings words{"claude", "-p", "--output-format", "json", "--permission-mode", "bypassPermissions"};
    words.append_range(more);
    return afk::run({.argv = words, .environment = env, .folder = repo, .input = "Work.", .limit = 3min});
  }
};

TEST_F(RealAgent, ClaudeCodeIsHaltedThoughItNeverCallsTick) {
  ctl({"agent-setup"});
  script_an_agent_that_will_not_stop({{"shell", "afkctl start 8s"}});
  EXPECT_THAT(claude().out, HasSubstr(R"("terminal_reason":"hook_stopped")"));
  EXPECT_THAT(files_in("HEAD"), Contains("before"));
  EXPECT_FALSE(fs::exists(repo / "after"));
  EXPECT_EQ(ctl({"tick"}).status, 42);
}

TEST_F(RealAgent, ClaudeCodeConnectsToTheMcpServerAndFindsTheSkill) {
  ctl({"agent-setup"});
  model_says(Json::array({{{"text", "Hello."}}}));
  const auto servers = dump({{"mcpServers", {{"afk", {{"command", "afkctl"}, {"args", {"mcp"}}}}}}});
  const auto output = claude({"--output-format", "stream-json", "--verbose", "--mcp-config", servers}).out;
  EXPECT_THAT(output, AllOf(HasSubstr("mcp__afk__tick"), ContainsRegex(R"("skills":\[[^]]*"afk")")));
}

TEST_F(RealAgent, CodexIsDeniedItsTools) {
  model_says({{{"shell", "afkctl start 1"}},
              {{"shell", "touch before; afkctl stop"}},
              {{"shell", "touch after"}},
              {{"text", "Done."}}});
  write_file(
      home / ".codex/config.toml",
      cat("model_provider = 'mock'\ncheck_for_update_on_startup = false\n[analytics]\nenabled = "
          "false\n[feedback]\nenabled = false\n",
          "[features]\nplugins = false\napps = false\n[model_providers.mock]\nname = 'mock'\nwire_api = 'responses'\n",
          "env_key = 'ANTHROPIC_API_KEY'\nbase_url = '", env["ANTHROPIC_BASE_URL"], "/v1'\n"));
  env["PATH"] += ':' + find_program("node", value_of(own_environment(), "PATH")).value().parent_path().string();
  ctl({"agent-setup", "codex"});
  ctl({"status"});
  const auto output =
      afk::run({.argv = {"codex", "exec", "--json", "-c", "approval_policy=never", "-c", "allow_login_shell=false",
                         "-s", "danger-full-access", "--dangerously-bypass-hook-trust", "-"},
                .environment = env,
                .folder = repo,
                .input = "Work.",
                .limit = 3min});
  EXPECT_TRUE(fs::exists(repo / "before")) << output.out << output.err;
  EXPECT_FALSE(fs::exists(repo / "after")) << output.out << output.err;
}

}  // namespace
}  // namespace afk
