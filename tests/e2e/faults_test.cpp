#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <list>
#include <random>

#include "proto/transport.hpp"
#include "support/world.hpp"

namespace afk {
namespace {

class Faults : public World {
 protected:
  /// The workers that this world's daemons have started, known by the attempt's lock that each holds open.
  [[nodiscard]] std::vector<Fd> workers() const {
    std::vector<Fd> found;
    std::error_code none;
    for (const auto& session : fs::directory_iterator(state / "sessions", none)) {
      for (const auto& attempt : fs::directory_iterator(session.path() / "attempts", none)) {
        const Fd file(open((attempt.path() / "lock").c_str(), O_RDONLY | O_CLOEXEC));
        const auto holder = [&] {
          struct flock lock{.l_type = F_WRLCK};
          return file && fcntl(file.get(), F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK ? lock.l_pid : 0;
        };
        // Asked twice, so that the descriptor is known to be the holder's and not a later process's.
        if (const auto pid = holder(); pid != 0) {
          if (auto process = watch_process(pid); holder() == pid) found.push_back(std::move(process));
        }
      }
    }
    return found;
  }
};

TEST_F(Faults, AnOrphanedWorkerStartsTheDaemonAgain) {
  task("a", "pause; work");
  task("b", "touch $S/b-ran; work", "Blocked by: a");
  detach();
  await_agent("a");
  crash_daemon();
  release("a");
  await("b, with no client to start a daemon", [&] { return fs::exists(shared / "b-ran"); });
  EXPECT_EQ(report({"wait"}).code, 0);
  EXPECT_THAT(launches(), ElementsAre("a", "b"));
}

// AFK_KILLS=200 makes it a longer soak.
TEST_F(Faults, AWorkerBetweenJobsStartsTheDaemonAgainAndLeavesAtAShutdown) {
  task("a", "pause; work");
  task("b");
  detach();
  await_agent("a");
  ASSERT_EQ(ctl({"pause"}).status, 0);
  release("a");
  await("a's gate", [&] { return report({"status"}).states() == "a:proven b:pending"; });
  const auto first = daemon_pid();
  crash_daemon();
  await("a new daemon", [&] { return capture([&] { return daemon_pid(); }).value_or(first) != first; });

  script("b", "implement", "pause; work");
  ASSERT_EQ(ctl({"resume"}).status, 0);
  await_agent("b");
  const auto worker = std::move(workers().at(0));
  ASSERT_EQ(ctl({"add", "--id", "c", "--title", "C"}).status, 0);
  ASSERT_EQ(ctl({"pause"}).status, 0);
  release("b");
  await("b's gate", [&] { return text_at(report({"status"}).task("b"), "state") == "proven"; });
  ASSERT_EQ(ctl({"shutdown"}).status, 0);
  await("the worker to end", [&] { return static_cast<bool>(wait_readable({worker.get()}, 0ms)[0]); });
  EXPECT_FALSE(connect_to(state / "afkd.sock"));
}

TEST_F(Faults, RandomKillsLoseNothingAndDoubleNothing) {
  const auto kills = parse_integer(value_of(own_environment(), "AFK_KILLS")).value_or(12);
  settings["MAX_ATTEMPTS"] = "1";
  settings["PIPELINE"] = "reviewed";
  // Each run notes a token only after it has put it in the worktree, so every token noted must be in the end result.
  script("any", "implement",
         "token=$(cat /proc/sys/kernel/random/uuid); echo $token >> $AFK_TASK.txt; echo $token >> $S/tokens; setsid "
         "$S/sleep 600 & commit");
  for (int number = 0; number < kills * 2; ++number)
    task(cat('t', number), "", number % 3 == 2 ? cat("Blocked by: t", number - 1, ", t", number - 2) : "");
  detach({"-j", "3"});
  std::mt19937 random(5);
  for (int done = 0; done < kills; ++done) {
    const auto before = noted("launches").size();
    await("progress", [&] {
      return noted("launches").size() > before || report({"status"}).json["session"]["status"] != "active";
    });
    const auto victims = workers();
    if (random() % 3 != 0 && !victims.empty()) signal_process(victims[random() % victims.size()].get(), SIGKILL);
    if (random() % 2 == 0 || victims.empty()) crash_daemon();
  }
  const auto night = report({"wait"});
  ASSERT_EQ(night.code, 0) << night.states();
  for (const auto& entry : night.json["tasks"]) {
    EXPECT_EQ(entry["attempts"], 1);
    EXPECT_EQ(
        std::ranges::count_if(entry["history"],
                              [](const Json& run) { return run["stage"] == "implement" && run["outcome"] == "done"; }),
        1);
  }
  const auto kept = split(sh("git grep -h . " + night.integration_branch() + " -- 't*.txt'"), "\n");
  const std::set<std::string> distinct(std::from_range, kept);
  EXPECT_EQ(distinct.size(), kept.size());
  for (const auto& token : split(noted("tokens"), "\n")) EXPECT_TRUE(distinct.contains(token)) << token;
  EXPECT_THAT(workers(), IsEmpty());
}

TEST_F(Faults, SilenceNoiseAndPromptsHoldNothingUp) {
  settings["IDLE_TIMEOUT"] = "2s";
  settings["MAX_ATTEMPTS"] = "1";
  task("silent", "hang");
  task("prompts", "read answer < /dev/tty; work");
  task("noisy", "head -c 60000000 /dev/urandom; work");
  const auto night = run({"-j", "3"});
  EXPECT_EQ(night.states(), "noisy:proven prompts:proven silent:failed");
  EXPECT_THAT(night.reason("silent"), HasSubstr("no output for 2s"));
  EXPECT_EQ(sh("find $AFKD_HOME -name worktrees -prune -o -size +9M -print"), "");
}

TEST_F(Faults, GitThatHangsInAWorktreeIsGivenUpAndTheFilesAreKept) {
  settings["IDLE_TIMEOUT"] = "5s";
  settings["SETUP_CMD"] = "(while :; do (true &); sleep 0.5; done) &";
  task("jammed", "echo precious > notes.txt; if first; then mkdir d; mkfifo d/.gitignore; fi");
  const auto night = run();
  EXPECT_EQ(night.states(), "jammed:proven");
  EXPECT_THAT(dump(night.task("jammed")), HasSubstr("it did nothing for 10s"));
  EXPECT_EQ(sh("cat $AFKD_HOME/sessions/*/attempts/*/worktree/notes.txt"), "precious");
}

TEST_F(Faults, ClientsThatOnlySitThereLockNobodyOut) {
  ctl({"start"});
  std::list<Fd> idlers;
  for (int count = 0; count < 600; ++count)
    std::ignore = write(idlers.emplace_back(connect_to(state / "afkd.sock")).get(), "{\"half", 6);
  EXPECT_EQ(ctl({"tick"}).status, 0);
}

TEST_F(Faults, WhileTheRecordCannotBeWrittenNothingStartsAndThenAllGoesOn) {
  task("a", "pause; work");
  task("b");
  detach();
  await_agent("a");
  Child rival({.argv = {"python3", "-uc",
                        "import sqlite3, sys, signal\nc = sqlite3.connect(sys.argv[1], 60)\nc.execute('BEGIN "
                        "IMMEDIATE')\nprint('locked')\nsignal.pause()",
                        state / "afkd.db"},
               .environment = env});
  EXPECT_EQ(rival.announcement(), "locked");
  release("a");
  await("the complaint", [&] { return ctl({"status"}).err.contains("until the record can be written"); });
  EXPECT_THAT(launches(), ElementsAre("a"));
  rival.signal(SIGKILL);
  EXPECT_EQ(report({"wait"}).code, 0);
}

TEST_F(Faults, AFullDiskHoldsTheNightAndLosesNothing) {
  // The daemon, and all that it starts, has a small disk of its own; the test reaches it through the daemon's root.
  env["AFKD_SOCKET"] = root / "afkd.sock";
  fs::create_directory(state);
  Child daemon({.argv = {"unshare", "-rm", "sh", "-c", R"(mount -t tmpfs -o size=40m small "$AFKD_HOME" && exec "$0")",
                         programs / "afkd"},
                .environment = env});
  await("the socket", [&] { return static_cast<bool>(connect_to(root / "afkd.sock")); });
  settings["SANDBOX"] = "0";
  task("a", "head -c 2000000 /dev/urandom > precious; pause");
  task("b");
  detach();
  await_agent("a");
  const auto filler = cat("/proc/", daemon.pid(), "/root", state.string(), "/filler");
  sh(cat("cat /dev/zero > ", filler, " || true"));
  release("a");
  // Any event has the daemon look at the disk.
  Child nudge(ctl_command({"jobs", "1"}));
  await("the complaint", [&] { return ctl({"status"}).out.contains("is nearly full"); });
  fs::remove(filler);
  const auto night = report({"wait"});
  EXPECT_EQ(night.code, 0) << night;
  EXPECT_THAT(launches(), ElementsAre("a", "b"));
  EXPECT_THAT(files_in(night.branch("a")), Contains("precious"));
  ctl({"shutdown"});
  daemon.finish();
}

TEST_F(Faults, SleepIsHeldOffForAsLongAsASessionIsActive) {
  write_file(root / "bin/systemd-inhibit", cat("#!/bin/sh\necho \"$1\" > ", shared.string(),
                                               "/inhibit; cat; echo over > ", shared.string(), "/inhibit\n"));
  fs::permissions(root / "bin/systemd-inhibit", fs::perms::owner_all);
  env["PATH"] = cat((root / "bin").string(), ':', env["PATH"]);
  ctl({"start"});
  await("the inhibitor", [&] { return noted("inhibit") == "--what=sleep\n"; });
  ctl({"stop"});
  await("its end", [&] { return noted("inhibit") == "over\n"; });
  EXPECT_TRUE(is_alive(daemon_pid()));
}

TEST_F(Faults, GcNeverRemovesTheOnlyCopyOfWork) {
  task("a");
  const auto night = run();
  sh("git branch -D $(git branch --list 'afk/*'); git reflog expire --expire=now --all; git gc -q --prune=now");
  EXPECT_EQ(ctl({"gc"}).out, "Nothing to remove.\n");
  EXPECT_THAT(ctl({"gc", "--older-than", "0"}).out,
              AllOf(HasSubstr("removed the logs"), HasSubstr("main lacks the work of a")));
  EXPECT_EQ(sh("find $AFKD_HOME -name worktrees -prune -o -name output.log -print"), "");
  const auto branch = run().integration_branch();
  EXPECT_THAT(ctl({"gc", "--older-than", "0"}).out, Not(HasSubstr("which is merged"))) << "it is back, but not merged";
  sh("git merge -q " + branch);
  EXPECT_THAT(ctl({"gc", "--older-than", "0"}).out, HasSubstr("which is merged"));
  EXPECT_EQ(run().code, 0);
  EXPECT_THAT(launches(), ElementsAre("a"));
}

}  // namespace
}  // namespace afk
