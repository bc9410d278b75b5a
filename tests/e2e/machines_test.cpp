#include <unistd.h>

#include <csignal>

#include "common/system.hpp"
#include "proto/transport.hpp"
#include "support/child.hpp"
#include "support/model_server.hpp"

namespace afk {
namespace {

/// Adds launchers that are shell scripts. Each leads to a home of its own, and notes its process in NAME.pid.
template <class Base>
class WithLaunchers : public Base {
 protected:
  /// `first` runs before the worker, which is not started while NAME.down exists.
  void add_launcher(const std::string& name, Json options = Json::object(), const std::string& first = ":",
                    const std::string& through = "") {
    const auto there = this->root / name;
    fs::create_directory(there);
    write_file(
        this->root / (name + ".sh"),
        cat("at=", shell_quote(there.string()), "\n", R"(echo $$ > "$at.pid"; env > "$at.env"; echo >> "$at.uses")",
            "\n", R"(if [ -e "$at.down" ]; then echo 'no route' >&2; exit 255; fi)", "\n", first, "\n",
            R"(unset AFKD_HOME; export HOME="$at"; exec )", through, " \"$@\"\n"));
    options["command"] = "bash " + shell_quote(cat(there.string(), ".sh"));
    launchers[name] = std::move(options);
    write_file(this->home / ".config/afkd/config.json", dump({{"launchers", launchers}}));
  }

  void signal_launcher(const std::string& name, int signal) const {
    kill(static_cast<pid_t>(parse_integer(trim(read_file(this->root / (name + ".pid")))).value()), signal);
  }

  /// "implement@far gate@local".
  static std::string places(const Report& night, const std::string& id) {
    Strings runs;
    for (const auto& run : night.task(id)["history"]) {
      auto place = cat(split(text_at(run, "stage"), ":").front(), '@', text_at(run, "machine"));
      if (!holds(runs, place)) runs.push_back(std::move(place));
    }
    return join(runs, " ");
  }

  Json launchers = Json::object();
};

using Machines = WithLaunchers<World>;

/// Adds the launcher `far`: a real ssh to a real sshd on the loopback, with a home and keys of the test's own.
template <class Base>
class WithSsh : public WithLaunchers<Base> {
 protected:
  void add_ssh(Json options = Json::object()) {
    const auto keys = this->root / "ssh";
    fs::create_directory(keys);
    this->sh(cat("cd ", keys.string(), "; for key in host user; do ssh-keygen -q -t ed25519 -N '' -f $key; done"));
    if (geteuid() == 0) fs::create_directories("/run/sshd");
    const auto port = listen_on_loopback(0).second;
    const auto at = keys.string();
    write_file(keys / "sshd_config",
               cat("ListenAddress 127.0.0.1:", port, "\nHostKey ", at, "/host\nAuthorizedKeysFile ", at,
                   "/user.pub\nPidFile none\nStrictModes no\nUsePAM no\nPermitUserRC no\nPasswordAuthentication no\n",
                   "SetEnv HOME=", far.string(), " ASAN_OPTIONS=", this->env["ASAN_OPTIONS"],
                   " UBSAN_OPTIONS=", this->env["UBSAN_OPTIONS"], '\n'));
    write_file(keys / "known", cat("[127.0.0.1]:", port, ' ', read_file(keys / "host.pub")));
    write_file(keys / "config",
               cat("Port ", port, "\nIdentityFile ", at, "/user\nIdentitiesOnly yes\nIdentityAgent none\n",
                   "UserKnownHostsFile ", at, "/known\nBatchMode yes\nKexAlgorithms curve25519-sha256\n"));
    sshd_ = std::make_unique<Child>(
        Command{.argv = {"/usr/sbin/sshd", "-D", "-f", keys / "sshd_config", "-E", keys / "log"}});
    await("sshd", [&] { return read_file_if_any(keys / "log").value_or("").contains("listening"); });
    this->add_launcher("far", std::move(options), ":", cat("ssh -F ", at, "/config 127.0.0.1"));
    write_file(far / ".bashrc", "printf 'Welcome, with no line feed'\n");
  }

  Path far = this->root / "far";

 private:
  std::unique_ptr<Child> sshd_;
};

using Ssh = WithSsh<World>;
using ClaudeOverSsh = WithSsh<ClaudeWorld>;

TEST_F(Ssh, ANightRunsThereInASandboxWithNoneOfTheOwnersCredentials) {
  add_ssh({{"path", "~/it's a $folder"}});
  write_file(far / "it's a $folder/tool", "#!/bin/sh\necho found\n");
  fs::permissions(far / "it's a $folder/tool", fs::perms::owner_all);
  write_file(far / ".ssh/id_ed25519", "dummy-ssh-key");
  env.insert({{"GH_TOKEN", "dummy-forge-token"},
              {"SAME_AGAIN", "https://x:dummy-forge-token@example.invalid"},
              {"WANTED", "a 'b' $c"}});
  settings.insert({{"PASS_ENV", "GH_TOKEN SAME_AGAIN WANTED"}, {"SEED_GLOBS", "local.conf"}});
  write_file(repo / "local.conf", "seeded");
  task("a", R"sh(env > $S/env; pwd > $S/where; cat ~/.ssh/id_ed25519 > $S/key; echo "$(tool) $(cat local.conf)" > $S/had
afkctl journal --class reversible-act --title 'From afar' --rationale r --outcome o && echo 'said there' && work)sh");
  task("b", "test -e a.txt && work", "Blocked by: a");
  const auto night = run({"--on", "far"});
  ASSERT_EQ(night.states(), "a:proven b:proven") << night << ctl({"logs", "a"}).out;
  EXPECT_EQ(night.code, 0);
  EXPECT_EQ(places(night, "b"), "implement@far gate@far");
  EXPECT_THAT(noted("where"), StartsWith(far.string()));
  EXPECT_EQ(noted("had"), "found seeded\n");
  EXPECT_EQ(noted("key"), "");
  EXPECT_THAT(noted("env"), AllOf(HasSubstr("WANTED=a 'b' $c\n"), Not(HasSubstr("dummy-forge-token"))));
  EXPECT_THAT(read_file(root / "far.env"), Not(HasSubstr("dummy-forge-token")));
  EXPECT_THAT(ctl({"logs", "a"}).out, AllOf(HasSubstr(", on far ("), HasSubstr("said there")));
  EXPECT_THAT(ctl({"report"}).out, HasSubstr("From afar"));
}

TEST_F(Ssh, ACutConnectionLosesNoWorkLeavesNoProcessAndCostsNoAttempt) {
  add_ssh();
  settings["MAX_ATTEMPTS"] = "1";
  task("a", "if first; then echo half > half.txt; setsid $S/sleep 600 & hang; fi; test -e half.txt && work");
  detach({"--on", "far"});
  await_agent("a");
  EXPECT_THAT(report({"status"}).reason("a"), EndsWith(", on far"));
  write_file(root / "far.down", "");
  signal_launcher("far", SIGKILL);
  await("the worker to end its processes by itself", [&] { return sleepers().empty(); });
  fs::remove(root / "far.down");
  const auto night = report({"wait"});
  ASSERT_EQ(night.states(), "a:proven") << night;
  EXPECT_EQ(night.task("a")["attempts"], 1);
  EXPECT_THAT(text_at(night.task("a")["history"][0], "stopReason"), HasSubstr("far was cut off"));
  EXPECT_THAT(files_in(night.branch("a")), IsSupersetOf({"half.txt", "a.txt"}));
}

TEST_F(Ssh, AConnectionThatFallsSilentIsGivenUpAtBothEnds) {
  add_ssh({{"silenceTimeout", "4s"}});
  task("a", "if first; then echo half > half.txt; hang; fi; work");
  detach({"--on", "far"});
  await_agent("a");
  signal_launcher("far", SIGSTOP);
  const auto night = report({"wait"});
  ASSERT_EQ(night.states(), "a:proven") << night;
  EXPECT_THAT(text_at(night.task("a")["history"][0], "stopReason"), HasSubstr("nothing was heard for 4s"));
  EXPECT_THAT(files_in(night.branch("a")), Contains("half.txt"));
}

TEST_F(Ssh, WorkThatCannotBeFetchedStaysThereAndIsNeverCounted) {
  add_ssh({{"reconnectTimeout", 0}});
  // The second run writes a file that the host has seen and the vault has not.
  task("a", "echo same > same.txt; if first; then echo lost > lost.txt; hang; fi; work");
  detach({"--on", "far"});
  await_agent("a");
  write_file(root / "far.down", "");
  signal_launcher("far", SIGKILL);
  await("it to be given up", [&] { return dump(report({"status"}).json).contains("far was lost"); });
  const auto depot = sh(cat("echo ", far.string(), "/.local/state/afkd/hosted/*/depot.git"));
  await("its work to be saved", [&] { return !fs::is_empty(Path(depot) / "refs/heads/saved"); });
  fs::remove(root / "far.down");
  const auto night = report({"wait"});
  ASSERT_EQ(night.states(), "a:proven") << night;
  EXPECT_EQ(night.task("a")["attempts"], 1);
  EXPECT_THAT(files_in(night.branch("a")), AllOf(Contains("same.txt"), Not(Contains("lost.txt"))));
  const auto told = text_at(night.task("a")["history"][0], "stopReason");
  EXPECT_THAT(told, HasSubstr(depot));
  EXPECT_EQ(sh(cat("git fetch -q ", depot, ' ', told.substr(told.rfind(' ')), "; git show FETCH_HEAD:lost.txt")),
            "lost");
}

TEST_F(Ssh, AnAttemptOutlivesTheDaemonAndStopSavesItsWork) {
  add_ssh();
  task("a", "pause; afkctl tick && echo half > half.txt && hang");
  detach({"--on", "far"});
  await_agent("a");
  crash_daemon();
  EXPECT_EQ(report({"status"}).states(), "a:running");
  release("a");
  await_agent("a");
  ctl({"stop"});
  const auto night = report({"wait"});
  EXPECT_EQ(night.code, 44);
  EXPECT_THAT(files_in(night.branch("a")), Contains("half.txt"));
  EXPECT_THAT(launches(), ElementsAre("a"));
}

TEST_F(ClaudeOverSsh, IsStoppedAtItsCapThere) {
  add_ssh({{"path", (source_folder() / "build/tools/node_modules/.bin").string()},
           {"sendEnv", {"ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"}}});
  // No agent is needed at home.
  env["PATH"] = "/usr/bin:/bin";
  task("a");
  model_says(Json::array({{{"shell", "date +%N >> work.txt; sleep 0.3"}}}));
  const auto night = run({"--on", "far", "--max-tokens", "3000"});
  EXPECT_EQ(night.code, 42) << night;
  EXPECT_THAT(night.json["session"]["tokens"].get<int>(), AllOf(Ge(3000), Le(3000 + 1250)));
  EXPECT_THAT(files_in(night.branch("a")), Contains("work.txt"));
  EXPECT_THAT(try_run({"--on", "far", "--max-weekly", "5"}).err, HasSubstr("far has a login of its own"));
}

TEST_F(ClaudeOverSsh, OneThatIsLostIsChargedAllThatItMayHaveSpent) {
  add_ssh({{"path", (source_folder() / "build/tools/node_modules/.bin").string()},
           {"reconnectTimeout", 0},
           {"sendEnv", {"ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"}}});
  task("a");
  model_says(Json::array({{{"shell", cat("cd ", shared.string(), "; : > reached.a; $PWD/sleep 600")}}}));
  detach({"--on", "far", "--max-cost", "2"});
  await_agent("a");
  write_file(root / "far.down", "");
  signal_launcher("far", SIGKILL);
  const auto night = report({"wait"});
  EXPECT_EQ(night.code, 42) << night;
  EXPECT_EQ(night.json["session"]["costUsd"], 2);
  await("its work to be saved", [&] { return !sh(cat("find ", far.string(), " -name result.json")).empty(); });
}

TEST_F(Machines, AHostGetsOnlyWhatIsNew) {
  add_launcher("far", Json::object(), R"(exec < <(tee -a "$at.sent"))");
  sh("head -c 400000 /dev/urandom > large; git add -A; git commit -qm Large");
  task("a");
  task("b", "", "Blocked by: a");
  EXPECT_EQ(run({"--on", "far"}).code, 0);
  EXPECT_THAT(read_file(root / "far.uses"), SizeIs(Ge(5)));
  EXPECT_THAT(fs::file_size(root / "far.sent"), AllOf(Gt(400'000), Lt(800'000)));
}

TEST_F(Machines, ALaterSessionClearsAwayOldWorktreesAndSeeds) {
  add_launcher("far");
  task("a");
  ASSERT_EQ(run({"--on", "far"}).code, 0);
  const auto old = sh(cat("echo ", (root / "far").string(), "/.local/state/afkd/hosted/*/sessions/*"));
  fs::last_write_time(old, fs::file_time_type::clock::now() - 7h);
  task("b");
  ASSERT_EQ(run({"--on", "far"}).code, 0);
  EXPECT_FALSE(fs::exists(old));
}

TEST_F(Machines, SubmodulesAndLfsFilesTravelBothWays) {
  add_launcher("far", {{"runs", "agents"}});
  sh("git config --global protocol.file.allow always; git lfs install --skip-repo; git lfs track '*.bin'; echo old > "
     "old.bin;"
     "git init -q ../library; (cd ../library; echo one > code.txt; git add -A; git commit -qm Library);"
     "git submodule -q add ../library lib; git add -A; git commit -qm Both");
  task("a", "cat old.bin lib/code.txt > new.bin; echo two > lib/code.txt");
  task("b", "cat new.bin lib/code.txt > seen.txt", "Blocked by: a");
  const auto night = run({"--on", "far", "--on", "local"});
  ASSERT_EQ(night.code, 0) << night;
  EXPECT_EQ(places(night, "b"), "implement@far gate@local");
  EXPECT_EQ(sh(cat("git show ", night.branch("b"), ":seen.txt")), "old\none\ntwo");
}

TEST_F(Machines, OneThatFailsOrQueuesIsPassedOverAtNoCharge) {
  add_launcher("broken");
  write_file(root / "broken.down", "");
  add_launcher("busy", {{"queueTimeout", "1s"}, {"runs", "agents"}}, cat("exec ", (shared / "sleep").string(), " 600"));
  add_launcher("far");
  task("a");
  const auto night = try_run({"--on", "broken", "--on", "busy", "--on", "far"});
  EXPECT_EQ(night.status, 0) << night.out;
  EXPECT_THAT(night.out, AllOf(HasSubstr("exit 255: no route"), HasSubstr("no worker started within 1s")));
  EXPECT_EQ(report().task("a")["attempts"], 1);
  EXPECT_EQ(places(report(), "a"), "implement@far gate@far");
}

TEST_F(Machines, StopEndsAWaitInAQueue) {
  add_launcher("busy", Json::object(), cat("exec ", (shared / "sleep").string(), " 600"));
  task("a");
  detach({"--on", "busy"});
  await("the queue", [&] { return !sleepers().empty(); });
  ctl({"stop"});
  EXPECT_EQ(report({"wait"}).code, 44);
}

TEST_F(Machines, SlotsAreKeptAndEachMachineHasItsOwnGate) {
  add_launcher("one", {{"slots", 1}, {"runs", "agents"}});
  add_launcher("left", {{"runs", "gates"}});
  add_launcher("right", {{"runs", "gates"}});
  script("any", "implement", "mkdir $S/agent || touch $S/crowded; work; rmdir $S/agent");
  // The gates of a and b each wait for the other, and no machine may have two.
  settings["VERIFY_CMD"] = cat("cd ", shared.string(), R"sh(; at=gate.$(basename $HOME); mkdir $at || touch crowded
touch met.$AFK_TASK; case $AFK_TASK in a | b) until [ -e met.a ] && [ -e met.b ]; do sleep 0.02; done ;; esac; rmdir $at)sh");
  for (const auto* id : {"a", "b", "c"}) task(id);
  const auto night = run({"--on", "one", "--on", "left", "--on", "right", "-j", "3", "--for", "2m"});
  EXPECT_THAT(night.states(), MatchesRegex("a:(un)?proven b:(un)?proven c:(un)?proven")) << night;
  EXPECT_FALSE(fs::exists(shared / "crowded"));
}

TEST_F(Machines, AWorkerThatItsClusterEndsHandsInItsWork) {
  add_launcher("far");
  settings["MAX_ATTEMPTS"] = "1";
  task("a", "if first; then echo half > half.txt; hang; fi; test -e half.txt && work");
  detach({"--on", "far"});
  await_agent("a");
  signal_launcher("far", SIGTERM);
  const auto night = report({"wait"});
  EXPECT_EQ(night.states(), "a:proven") << night;
  EXPECT_EQ(night.task("a")["history"][0]["stopReason"], "far ended its worker");
}

TEST_F(Machines, KillingEveryProcessOfAnAttemptAtBothEndsLosesNothing) {
  add_launcher("far", Json::object(), R"(echo $PPID > "$at.courier")");
  task("a", "if first; then echo half > half.txt; hang; fi; test -e half.txt && work");
  detach({"--on", "far"});
  await_agent("a");
  sh(cat("cd ", root.path().string(),
         R"sh(; host=$(cat far.pid); all="$host $(cat /proc/$host/task/$host/children far.courier)"
kill -STOP $all; kill -KILL $all)sh"));
  const auto night = report({"wait"});
  EXPECT_EQ(night.states(), "a:proven") << night;
  EXPECT_THAT(launches(), ElementsAre("a", "a"));
  EXPECT_EQ(night.task("a")["attempts"], 1);
}

TEST_F(Machines, TheWorkerThereHoldsTheDeadlineAndHearsOfALaterOne) {
  add_launcher("far");
  task("a", "echo half > half.txt; hang");
  detach({"--on", "far", "--for", "1h"});
  await_agent("a");
  const auto file = Path(sh(cat("find ", (root / "far").string(), " -name prompt.md"))).parent_path() / "deadline";
  const auto left = [&] {
    const auto words = split(read_file(file), " ");
    return Duration(words.empty() ? 0 : parse_integer(words.back()).value_or(0)) - since_boot();
  };
  EXPECT_THAT(left(), AllOf(Gt(30min), Lt(90min)));
  ASSERT_EQ(ctl({"extend", "2h"}).status, 0);
  await("the later deadline", [&] { return left() > 2h; });
  ctl({"stop"});
  EXPECT_EQ(report({"wait"}).code, 44);
}

TEST_F(Machines, DoctorNamesWhatEachLacks) {
  add_launcher("sound");
  add_launcher("bare", Json::object(), R"(exec sh -s afk-worker-that-is-missing)");
  add_launcher("old", Json::object(),
               R"(echo '{"method":"hello","params":{"version":"0.0.0"}}'; exec cat > /dev/null)");
  add_launcher("toolless", Json::object(), "PATH=/usr/bin:/bin");
  add_launcher("walled", Json::object(), R"(PATH="$at:$PATH")");
  add_launcher("boxed", {{"isolated", true}}, R"(PATH="$at/../walled:$PATH")");
  for (const auto& [file, text] : Variables{{"walled/bwrap", "exit 1"}, {"bin/checker", "exit 0"}}) {
    write_file(root / file, cat("#!/bin/sh\n", text, '\n'));
    fs::permissions(root / file, fs::perms::owner_all);
  }
  env["PATH"] += cat(':', (root / "bin").string());
  settings["VERIFY_CMD"] = "checker";
  save_settings();
  const auto doctor = ctl({"doctor"});
  EXPECT_EQ(doctor.status, 1);
  for (const auto* line : {"sound: `checker` passed", "boxed: `checker` passed", "bare: afk-worker is not installed",
                           "old: afk-worker there is version 0.0.0", "toolless: checker is not on the PATH there",
                           "walled: the sandbox cannot start"}) {
    EXPECT_THAT(doctor.out, HasSubstr(line));
  }
  settings.erase("AGENT_CMD");
  save_settings();
  EXPECT_THAT(ctl({"doctor", "--on", "sound"}).out, HasSubstr("sound: the agent's program, claude, is not on PATH"));
  fs::copy_file(root / "bin/checker", root / "bin/claude");
  EXPECT_THAT(ctl({"doctor", "--on", "sound"}).out, HasSubstr("sound: claude is not logged in there"));
}

TEST_F(Machines, AChoiceThatCannotWorkIsRefused) {
  add_launcher("builder", {{"runs", "gates"}});
  task("a");
  EXPECT_THAT(try_run({"--on", "bulder"}).err, HasSubstr("Did you mean builder?"));
  EXPECT_THAT(try_run({"--on", "builder"}).err, HasSubstr("no machine that runs agents"));
  EXPECT_THAT(try_run({"--on", "local", "--on", "local"}).err, HasSubstr("twice"));
  EXPECT_EQ(ctl({"status"}).status, 43);
}

}  // namespace
}  // namespace afk
