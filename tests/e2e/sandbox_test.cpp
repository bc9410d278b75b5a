#include <csignal>

#include "accounts.hpp"

namespace afk {
namespace {

class Sandbox : public Accounts {
 protected:
  Sandbox() { settings["MAX_ATTEMPTS"] = "1"; }

  static void write_program(const Path& path, const std::string& script) {
    write_file(path, cat("#!/bin/sh\n", script, '\n'));
    fs::permissions(path, fs::perms::owner_all);
  }

  /// The one child of this test's daemon.
  [[nodiscard]] pid_t worker() const {
    const auto daemon = daemon_pid();
    const auto children = split(read_file(cat("/proc/", daemon, "/task/", daemon, "/children")), " ");
    if (children.size() != 1) fail("the daemon has ", children.size(), " children");
    return static_cast<pid_t>(parse_integer(children[0]).value());
  }

  void expect_a_killed_worker_to_lose_nothing() {
    task("a",
         "if first; then work; echo half > half.txt; (setsid $S/sleep 600 &); trap '' INT TERM HUP; hang; fi; "
         "pause; test -e a.txt && test -e half.txt && echo rest > rest.txt");
    detach();
    await_agent("a");
    await("both sleepers", [&] { return sleepers().size() == 2; });
    kill(worker(), SIGKILL);
    await_agent("a");
    EXPECT_THAT(sleepers(), IsEmpty());
    release("a");
    const auto night = report({"wait"});
    ASSERT_EQ(night.states(), "a:proven") << night;
    EXPECT_EQ(night.task("a")["attempts"], 1);
    EXPECT_THAT(files_in(night.branch("a")), IsSupersetOf({"a.txt", "half.txt", "rest.txt"}));
  }
};

INSTANTIATE_TEST_SUITE_P(As, Sandbox, each_account(), account_name);

TEST_P(Sandbox, AKilledWorkerLosesNoWorkAndLeavesNoDescendant) { expect_a_killed_worker_to_lose_nothing(); }

TEST_P(Sandbox, NorDoesOneWithoutASandbox) {
  settings["SANDBOX"] = "0";
  expect_a_killed_worker_to_lose_nothing();
}

TEST_P(Sandbox, TurnedOffItHidesNoFileButStillFiltersTheEnvironmentAndEndsDescendants) {
  settings["SANDBOX"] = "0";
  env["SOME_TOKEN"] = "dummy-secret";
  write_file(home / "note", "visible");
  settings["SETUP_CMD"] = settings["VERIFY_CMD"] = cat("(setsid ", shared.string(), "/sleep 600 &)");
  task("a", "(setsid $S/sleep 600 &); echo $(cat ~/note) $SOME_TOKEN > $S/seen; work");
  const auto night = run();
  EXPECT_EQ(night.states(), "a:proven") << night;
  EXPECT_EQ(noted("seen"), "visible\n");
  EXPECT_THAT(sleepers(), IsEmpty());
}

TEST_P(Sandbox, HidesTheCheckoutTheStateTheSettingsAndCredentials) {
  env["AFKD_HOME"] = state = home / ".local/state/afkd";
  env["AFK_CONFIG"] = shared / "afk.json";
  env["GH_TOKEN"] = env["ANYTHING_ELSE"] = "dummy-secret";
  env["WANTED"] = "passed-on";
  settings["PASS_ENV"] = "WANTED";
  env["PATH"] += cat(':', (home / ".local/bin").string(), ':', (home / ".cargo/bin").string(), ':', home.string(), ':',
                     repo.string());
  write_program(home / ".local/bin/tool", ":");
  write_program(home / ".cargo/bin/other", ":");
  Strings secrets;
  for (const auto& file :
       {repo / "uncommitted", repo / ".git/private", repo / ".grace-afk.json", shared / "afk.json",
        home / ".config/afkd/config.json", home / ".grace/afk.json", home / ".ssh/id_dummy", home / ".aws/credentials",
        home / ".config/gh/hosts.yml", home / ".netrc", home / ".git-credentials", home / ".docker/config.json",
        home / ".cargo/credentials.toml", home / ".local/share/keyrings/login", home / "diary"}) {
    write_file(file, R"({"telegram": {}, "note": "dummy-secret"})");
    secrets.push_back(file);
  }
  write_file(home / ".npmrc", "fund=false\n//registry.example.invalid/:_authToken=dummy-secret\n");
  const auto look =
      cat("{ cat ~/.npmrc ", join(secrets, " "), "; env; ls $HOME/.local/state/afkd; grep CapEff /proc/self/status; ",
          "touch ", repo.string(), "/planted ~/planted ~/.local/bin/planted; } >> ", shared.string(),
          "/seen.$AFK_STAGE 2> /dev/null; true");
  write_file(shared / "look.sh", look);
  settings["VERIFY_CMD"] = cat("sh ", shared.string(), "/look.sh");
  task("a", "sh $S/look.sh; work");
  const auto night = run();
  ASSERT_EQ(night.states(), "a:proven") << night;
  for (const auto* stage : {"implement", "gate"}) {
    EXPECT_THAT(noted(cat("seen.", stage)),
                AllOf(Not(HasSubstr("dummy-secret")), Not(HasSubstr("afkd.db")), HasSubstr("WANTED=passed-on"),
                      HasSubstr("fund=false"), HasSubstr("CapEff:\t0000000000000000")));
  }
  EXPECT_EQ(sh("find .. -name state -prune -o -name planted -print"), "");
}

TEST_P(Sandbox, KeepsPathFoldersAndTheAgentsInstallationReadableThroughLinks) {
  write_program(home / "apps/agent-2/bin/agent", R"sh(. "$(dirname "$(readlink -f "$0")")/../lib/main.sh")sh");
  write_file(home / "apps/agent-2/lib/main.sh", "{ plain; packaged; isolated; } > found.txt\n");
  write_program(home / "my tools/plain", "echo plain");
  write_program(home / ".npm-global/lib/node_modules/tool/cli",
                R"sh(cat "$(dirname "$(readlink -f "$0")")/../dep/word")sh");
  write_file(home / ".npm-global/lib/node_modules/dep/word", "packaged\n");
  write_program(home / ".local/share/pipx/tool/bin/isolated", "cat ~/.local/share/pipx/tool/lib/word");
  write_file(home / ".local/share/pipx/tool/lib/word", "isolated\n");
  sh("cd; mkdir -p .local/bin; ln -s agent-2 apps/current; ln -s ../../apps/current/bin/agent .local/bin/agent; "
     "ln -s ~/.npm-global/lib/node_modules/tool/cli .local/bin/packaged; ln -s 'my tools' tools; ln -s home ../linked; "
     "ln -s ../share/pipx/tool/bin/isolated .local/bin/isolated");
  env["HOME"] = root / "linked";
  env["AFKD_HOME"] = state = root / "linked/.local/state/afkd";
  env["PATH"] += cat(':', env["HOME"], "/.local/bin:", env["HOME"], "/tools");
  settings["AGENT_CMD"] = "agent";
  settings["VERIFY_CMD"] = "plain && packaged && isolated";
  task("a");
  const auto night = run();
  ASSERT_EQ(night.states(), "a:proven") << night;
  EXPECT_EQ(sh(cat("git show ", night.branch("a"), ":found.txt")), "plain\npackaged\nisolated");
}

TEST_P(Sandbox, AFolderOfTheCheckoutOnPathDoesNotBringItsNeighbours) {
  write_program(repo / "bin/tool", "echo tool");
  write_file(repo / "lib/uncommitted", "text");
  env["PATH"] += cat(':', repo.string(), "/bin");
  task("a", cat("tool && ! test -e ", repo.string(), "/lib/uncommitted && work"));
  EXPECT_EQ(run().states(), "a:proven");
}

TEST_P(Sandbox, SettingsOpenFurtherFolders) {
  write_file(home / "data/word", "word\n");
  settings["SANDBOX_READABLE"] = "~/data";
  task("a", "cp ~/data/word a.txt && ! touch ~/data/new");
  EXPECT_EQ(run().states(), "a:proven");
  settings["SANDBOX_WRITABLE"] = home;
  const auto refused = try_run({"--fresh"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("SANDBOX_WRITABLE names all of"));
}

TEST_P(Sandbox, OpeningTheFolderAroundTheCheckoutsDoesNotOpenThem) {
  sh("git worktree add -q ../linked");
  repo = root / "linked";
  settings["SANDBOX_WRITABLE"] = root.path();
  task("a", "cd $S/..; find repo linked home state -name check.sh -o -name afkd.db > $S/seen; cd -; work");
  EXPECT_EQ(run().states(), "a:proven");
  EXPECT_THAT(split(noted("seen"), "\n"), ElementsAre(EndsWith("/tree/check.sh")));
}

TEST_P(Sandbox, OneThatCannotStartIsRefusedWithTheWayOut) {
  write_program(home / "bin/bwrap", "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1");
  env["PATH"] = cat(home.string(), "/bin:", env["PATH"]);
  task("a");
  const auto refused = try_run();
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, AllOf(HasSubstr("uid map"), HasSubstr("If it cannot start"), HasSubstr("SANDBOX=0")));
  EXPECT_THAT(launches(), IsEmpty());
  settings["SANDBOX"] = "0";
  EXPECT_EQ(run().states(), "a:proven");
}

TEST_P(Sandbox, AHomeThatDoesNotExistIsRefusedBeforeAnythingStarts) {
  sh("git config user.name Local; git config user.email local@example.invalid");
  env["HOME"] = "/nonexistent";
  task("a");
  const auto refused = try_run();
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("HOME"));
}

}  // namespace
}  // namespace afk
