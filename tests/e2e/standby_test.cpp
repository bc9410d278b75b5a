// Worktrees and sandboxes that are made ready ahead of their jobs.

#include <csignal>

#include "support/model_server.hpp"

namespace afk {
namespace {

using Preparing = World;

TEST_F(Preparing, WorktreesAreCheckedOutWhileTheBaseIsGated) {
  settings["VERIFY_CMD"] =
      cat("until test -e ", shared.string(), "/go; do sleep 0.05; done; pwd >> ", shared.string(), "/places");
  for (const auto* id : {"a", "b", "c"}) task(id, "pwd >> $S/places; work");
  detach({"-j", "2"});
  const auto* count = "ls $AFKD_HOME/sessions/*/worktrees/*/index 2>/dev/null | wc -l";
  await("the gate's, two agents' and the integration's", [&] { return sh(count) == "4"; });
  write_file(shared / "go", "");
  ASSERT_EQ(report({"wait"}).code, 0);
  const auto places = split(noted("places"), "\n");
  EXPECT_THAT(places.back(), EndsWith("/worktrees/4/tree"));
  EXPECT_EQ(std::ranges::count(places, places.back()), 1) << "nothing ran there before the integration";
}

TEST_F(Preparing, WorktreesArePreparedWhileAnAgentWorks) {
  settings["VERIFY_CMD"] = cat("pwd >> ", shared.string(), "/places");
  task("a", "pause; work");
  for (const auto* id : {"b", "c"}) task(id, "pwd >> $S/places; pause; work", "Blocked by: a");
  detach({"-j", "4"});
  const auto* count = "ls $AFKD_HOME/sessions/*/worktrees/*/index 2>/dev/null | wc -l";
  await("its own, its gate's, its dependants' and the integration's", [&] { return sh(count) == "5"; });
  const auto prepared = split(sh("ls -d $AFKD_HOME/sessions/*/worktrees/*/tree"), "\n");
  release("a");
  for (const auto* id : {"b", "c"}) await_agent(id);
  EXPECT_THAT(split(noted("places"), "\n"), AllOf(SizeIs(4), Each(AnyOfArray(prepared))));
}

TEST_F(Preparing, AUsedWorktreeIsCleanedWhileAnotherAgentWorks) {
  commit({{"kept", "old\n"}});
  settings["VERIFY_CMD"] = cat("test $AFK_TASK != a || { echo 1 > litter; echo soiled > kept; pwd > ", shared.string(),
                               "/new; mv ", shared.string(), "/{new,place}; }");
  task("a");
  task("b", "pause; work");
  detach({"-j", "1"});
  await_agent("b");
  await("a's gate", [&] { return !noted("place").empty(); });
  const Path place = trim(noted("place"));
  await("its worktree to be as the base", [&] {
    return read_file_if_any(place / "kept") == "old\n" && !fs::exists(place / "litter") && !fs::exists(place / "a.txt");
  });
  release("b");
  EXPECT_EQ(report({"wait"}).states(), "a:proven b:proven");
}

TEST_F(Preparing, ANewDaemonUsesThePreparedWorktrees) {
  task("a", "pause; work");
  task("b", "pause; work");
  detach({"-j", "1"});
  await_agent("a");
  const auto* count = "ls $AFKD_HOME/sessions/*/worktrees/*/index 2>/dev/null | wc -l";
  await("its own, two spares and the integration's", [&] { return sh(count) == "4"; });
  crash_daemon();
  EXPECT_EQ(ctl({"status"}).status, 0);
  release("a");
  await_agent("b");
  await("a's gate", [&] { return text_at(report({"status"}).task("a"), "state") == "proven"; });
  EXPECT_EQ(sh("ls -d $AFKD_HOME/sessions/*/worktrees/*/ | wc -l"), "4");
  release("b");
  EXPECT_EQ(report({"wait"}).verdict(), "green");
}

/// Its night stands at the base's gate, with worktrees ready for two agents and the integration.
template <class Base>
class HeldAtTheBase : public Base {
 protected:
  HeldAtTheBase() {
    const auto git = this->shared / "bin/git";
    // Marks the home of a sandbox that was started for no task.
    write_file(git, cat("#!/bin/sh\ntest -n \"$AFK_TASK\" -o -z \"$GIT_WORK_TREE\" || : > ~/ahead\nexec ",
                        this->sh("command -v git"), " \"$@\"\n"));
    fs::permissions(git, fs::perms::owner_all);
    this->env["PATH"] = cat(git.parent_path().string(), ':', this->env["PATH"]);
    this->settings["VERIFY_CMD"] =
        cat("until test -e ", this->shared.string(), "/go; do sleep 0.05; done; sh check.sh");
  }

  void open_the_night() const {
    this->detach({"-j", "2"});
    await("the gate's, two agents' and the integration's",
          [&] { return this->sh("ls $AFKD_HOME/sessions/*/worktrees/*/index 2>/dev/null | wc -l") == "4"; });
  }

  void pass_the_base() const { write_file(this->shared / "go", ""); }

  [[nodiscard]] Report finish() const {
    pass_the_base();
    return this->report({"wait"});
  }

  [[nodiscard]] pid_t sandbox_in_slot(int number) const {
    return this->processes_naming(this->sh(cat("echo $AFKD_HOME/sessions/*/worktrees/", number, "/ahead"))).at(0);
  }

  [[nodiscard]] pid_t parent_of(pid_t child) const {
    return static_cast<pid_t>(parse_integer(this->sh(cat("grep PPid /proc/", child, "/status | cut -f 2"))).value());
  }
};

class Standbys : public HeldAtTheBase<World> {
 protected:
  Standbys() {
    for (const auto* id : {"a", "b", "c"}) task(id);
  }
};

TEST_F(Standbys, AgentsAndTheIntegrationRunInSandboxesThatWaitedForThem) {
  const auto note = cat("test ! -e ~/ahead || echo $AFK_TASK >> ", shared.string(), "/waited");
  settings["SETUP_CMD"] = note;
  open_the_night();
  EXPECT_EQ(finish().verdict(), "green");
  EXPECT_THAT(split(noted("waited"), "\n"), IsSupersetOf({"a", "b", "_integration"}));
}

TEST_F(Standbys, AnAgentThereReachesItsOwnSocketAlsoAfterARestart) {
  script("any", "implement",
         "file() { afkctl finding --severity fyi --title $1 >> $S/$AFK_TASK.heard; }; ls ~/ahead > $S/$AFK_TASK.heard;"
         " file before; test $AFK_TASK = c || pause; file after; work");
  open_the_night();
  pass_the_base();
  for (const auto* id : {"a", "b"}) await_agent(id);
  crash_daemon();
  EXPECT_EQ(ctl({"status"}).status, 0);
  for (const auto* id : {"a", "b"}) release(id);
  const auto night = finish();
  EXPECT_EQ(night.states(), "a:proven b:proven c:proven") << night;
  for (const auto* id : {"a", "b"}) EXPECT_THAT(noted(cat(id, ".heard")), EndsWith("/ahead\nfiled\nfiled\n"));
}

TEST_F(Standbys, AFileThatWasReplacedMeanwhileIsSeenAsItIsNow) {
  write_file(home / "notes", "old");
  settings["SANDBOX_READABLE"] = "~/notes";
  script("any", "implement", "cat ~/notes >> $S/read; work");
  open_the_night();
  replace_file(home / "notes", "new");
  EXPECT_EQ(finish().verdict(), "green");
  EXPECT_EQ(noted("read"), "newnewnew");
}

TEST_F(Standbys, ASandboxOrWorkerThatWasKilledCostsNoAttempt) {
  open_the_night();
  kill(sandbox_in_slot(2), SIGKILL);
  kill(parent_of(sandbox_in_slot(3)), SIGKILL);
  const auto night = finish();
  EXPECT_EQ(night.verdict(), "green") << night;
  for (const auto* id : {"a", "b", "c"}) EXPECT_THAT(night.task(id)["history"], SizeIs(2)) << night;
}

TEST_F(Standbys, TheIntegrationLooksAtEveryFileOfItsWorktree) {
  commit({{"check.sh", "test ! -e planted"}});
  open_the_night();
  sh("cd $AFKD_HOME/sessions/*/worktrees/4; test -e kept-fresh; touch tree/planted");
  const auto night = finish();
  EXPECT_EQ(night.verdict(), "green") << night;
}

TEST_F(Standbys, NoneOutlivesItsSession) {
  open_the_night();
  const auto sandbox = sandbox_in_slot(2);
  const auto worker = parent_of(sandbox);
  ctl({"stop"});
  std::ignore = report({"wait"});
  await("both to end", [&] { return !is_alive(sandbox) && !is_alive(worker); });
}

TEST_F(Standbys, NoneOutlivesItsDaemon) {
  open_the_night();
  const auto sandbox = sandbox_in_slot(2);
  const auto worker = parent_of(sandbox);
  crash_daemon();
  await("both to end", [&] { return !is_alive(sandbox) && !is_alive(worker); });
  EXPECT_EQ(finish().verdict(), "green");
}

TEST_F(Standbys, AnAgentThatIsDueEarlyGetsTheSandboxThatIsBeingPreparedForIt) {
  write_file(shared / "bin/git", replace_all(read_file(shared / "bin/git"), ": > ~/ahead",
                                             cat("{ : > ~/ahead; : > ", shared.string(), "/go; until test -e ",
                                                 shared.string(), "/due; do sleep 0.05; done; }")));
  script("any", "implement", "test ! -e ~/ahead || echo $AFK_TASK >> $S/waited; work");
  detach({"-j", "2"});
  await("the second agent to be due", [&] { return text_at(report({"status"}).task("b"), "state") == "running"; });
  write_file(shared / "due", "");
  EXPECT_EQ(finish().verdict(), "green");
  EXPECT_THAT(split(noted("waited"), "\n"), Contains("b"));
}

using ClaudesStandby = HeldAtTheBase<ClaudeWorld>;

TEST_F(ClaudesStandby, GetsTheLoginAsItIsNowAndKeepsItsTranscriptWithTheAttempt) {
  const auto log_in = [&](const std::string& token) {
    replace_file(home / ".claude/.credentials.json",
                 cat(R"({"claudeAiOauth":{"accessToken":")", token, R"(","refreshToken":"dummy-refresh-token",)",
                     R"("expiresAt":99999999999999,"scopes":["user:inference"],"subscriptionType":"max"}})"));
  };
  fs::create_directories(home / ".claude");
  log_in("dummy-earlier-token");
  settings["MAX_ATTEMPTS"] = "1";
  for (const auto* id : {"a", "b", "c"}) task(id);
  settings["SETUP_CMD"] =
      cat("test $AFK_STAGE != implement || { ls ~/ahead; grep -c later ~/.claude/.credentials.json; } > ",
          shared.string(), "/$AFK_TASK.saw; true");
  model_says(Json::array({{{"text", "Nothing to do."}}}));
  open_the_night();
  EXPECT_EQ(sh("find $AFKD_HOME/sessions/*/worktrees -name .credentials.json"), "");
  log_in("dummy-later-token");
  std::ignore = finish();
  EXPECT_THAT(noted("a.saw"), EndsWith("/ahead\n1\n"));
  EXPECT_EQ(sh("ls $AFKD_HOME/sessions/*/attempts/*/transcripts/*/*.jsonl | wc -l"), "3");
}

TEST_F(ClaudesStandby, LeavesAProfileThatIsShownThroughALinkAsItIs) {
  const auto* profile = R"({"hasCompletedOnboarding":true,"projects":{"kept":{}}})";
  write_file(home / "dotfiles/claude.json", profile);
  fs::create_symlink(home / "dotfiles/claude.json", home / ".claude.json");
  settings["SANDBOX_READABLE"] = "~/.claude.json";
  settings["SETUP_CMD"] = cat("cp ~/.claude.json ", shared.string(), "/$AFK_TASK.saw; test $AFK_STAGE != implement");
  for (const auto* id : {"a", "b", "c"}) task(id);
  open_the_night();
  std::ignore = finish();
  EXPECT_EQ(noted("a.saw"), profile);
  EXPECT_EQ(read_file(home / "dotfiles/claude.json"), profile);
}

}  // namespace
}  // namespace afk
