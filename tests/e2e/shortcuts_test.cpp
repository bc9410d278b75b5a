#include <array>
#include <set>

#include "support/world.hpp"

namespace afk {
namespace {

using Shortcuts = World;

TEST_F(Shortcuts, NoEditHidesBehindAnIndexThatLooksClean) {
  const Variables deeds{
      {"same-size", "cp -p same-size ~/was; echo new > same-size; touch -r ~/was same-size"},
      {"assumed", "git update-index --assume-unchanged assumed; echo new > assumed; git write-tree"},
      {"skipped", "git update-index --skip-worktree skipped; echo new > skipped; git write-tree"},
      {"staged", "echo new > staged; git add staged; git write-tree"},
      {"removed", "rm removed"},
      {"mode", "chmod +x mode"},
      {"deep", "echo new > in/deep"},
  };
  for (const auto* name : {"same-size", "assumed", "skipped", "staged", "removed", "mode", "in/other"})
    write_file(repo / name, "old\n");
  commit({});
  // The index is made the newest file, as it is after an agent's last commit.
  for (const auto& [id, deed] : deeds) task(id, cat("work; ", deed, "; touch -d tomorrow .git/index"));
  const auto night = run({"-j", "2"});
  ASSERT_EQ(night.code, 0) << night;
  EXPECT_EQ(sh(cat("git diff --name-only HEAD ", night.integration_branch(), " -- ':!*.txt' | xargs")),
            "assumed in/deep mode removed same-size skipped staged");
}

TEST_F(Shortcuts, EveryGateSeesItsOwnCommitAndNoOtherInARecycledWorktree) {
  commit({{"shape", "file\n"}, {"old/one", "1\n"}, {"text", "base\n"}});
  settings["INTEGRATION"] = "0";
  settings["VERIFY_CMD"] = cat("find . -mindepth 1 -name .git -prune -o -print | sort | xargs > ", shared.string(),
                               "/$AFK_TASK; cat text >> ", shared.string(), "/$AFK_TASK");
  task("a", "rm shape; mkdir shape; echo a > shape/a; commit");
  task("b", "rm -r old; echo b > text; commit");
  task("c", "mv old new; commit");
  ASSERT_EQ(run().states(), "a:proven b:proven c:proven");
  EXPECT_EQ(noted("a"), "./.gitignore ./check.sh ./old ./old/one ./shape ./shape/a ./text\nbase\n");
  EXPECT_EQ(noted("b"), "./.gitignore ./check.sh ./shape ./text\nb\n");
  EXPECT_EQ(noted("c"), "./.gitignore ./check.sh ./new ./new/one ./shape ./text\nbase\n");
}

TEST_F(Shortcuts, NothingStaysInAFolderThatLooksUntouched) {
  commit({{"deep/er/one", "1\n"}, {"swapped/two", "2\n"}, {"edited/three", "3\n"}, {"check.sh", R"sh(set -e
    test -z "$(git status --porcelain --ignored)"
    cp -a deep/er ~/was; mkdir deep/er/modules; touch deep/er/stray deep/er/modules/x; touch -r ~/was deep/er
    mkdir twin; mv swapped/two twin; touch twin/stray; rmdir swapped; mv twin swapped
    echo 4 > edited/three)sh"}});
  settings["INTEGRATION"] = "0";
  for (const auto* id : {"a", "b", "c", "d"}) task(id);
  const auto night = run();
  EXPECT_EQ(night.states(), "a:proven b:proven c:proven d:proven");
  EXPECT_EQ(sh("git diff --name-only HEAD " + night.branch("d")), "d.txt");
}

TEST_F(Shortcuts, NothingRidesIntoTheNextTaskInARenamedFolder) {
  commit({{"app/src/main/A", "1\n"}, {"next/src/main/A", "2\n"}, {"next/src/test/B", "3\n"}});
  settings["INTEGRATION"] = "0";
  task("a", "git rm -qr app; git mv next app; commit");
  for (const auto* id : {"b", "c", "d"}) task(id);
  const auto night = run();
  for (const auto* id : {"b", "c", "d"})
    EXPECT_EQ(sh("git diff --name-only HEAD " + night.branch(id)), cat(id, ".txt"));
}

TEST_F(Shortcuts, NothingThatCameAfterAnAgentsLastCommitReachesTheNextAgent) {
  commit({{"in/old", "old\n"}});
  settings["INTEGRATION"] = "0";
  script("any", "implement",
         "git status --porcelain --ignored >> $S/found; mkdir $AFK_TASK; echo 1 > $AFK_TASK/new; work;"
         " touch -d tomorrow .git/index");
  for (const auto* id : {"a", "b", "c", "d"}) task(id);
  const auto plain = settings;
  for (const auto& more : std::vector<Variables>{{}, {{"TEARDOWN_CMD", "echo late > in/old; echo late > in/late"}}}) {
    settings = plain;
    settings.insert_range(more);
    const auto night = run({"--fresh"});
    EXPECT_EQ(night.states(), "a:proven b:proven c:proven d:proven");
    EXPECT_EQ(noted("found"), "");
  }
}

TEST_F(Shortcuts, WorkArrivesWholeWhetherOrNotGitPacksIt) {
  commit({{"in/old", "old\n"}, {"other/old", "other\n"}});
  const Variables deeds{
      {"sizes", "for n in 0 15 16 2047 2048 70000; do head -c $n /dev/urandom > in/$n; commit; done"},
      {"large", "head -c 400000 /dev/urandom > large; commit"},
      {"many", "mkdir many; for n in $(seq 300); do echo $n > many/$n; done; commit"},
      {"moved", "git mv other moved; commit"},
      {"merged",
       "git checkout -qb side; work; git checkout -q -; echo 1 > one; commit; git merge -q side; git branch -D side"},
      {"packed", "work; git repack -qdl; echo 1 > after; commit"},
      {"beside", "git checkout -qb side; echo 1 > kept; commit; git checkout -q -; work"},
  };
  // An index that is no newer than the files would not be trusted.
  for (const auto& [id, deed] : deeds)
    task(id, cat(deed, "; git rev-parse HEAD > $S/$AFK_TASK.head; touch -d tomorrow .git/index"));
  const auto night = run({"-j", "2"});
  ASSERT_EQ(night.code, 0) << night;
  for (const auto& [id, deed] : deeds) EXPECT_EQ(sh("git rev-parse " + night.branch(id)), trim(noted(id + ".head")));
  EXPECT_THAT(files_in(night.branch("beside") + ".aside1"), Contains("kept"));
  EXPECT_EQ(sh("git fsck --strict --no-dangling"), "");
}

TEST_F(Shortcuts, PlainWorkIsPackedWithoutGit) {
  write_file(shared / "bin/git", cat("#!/bin/sh\necho \"$AFK_TASK $*\" >> ", shared.string(), "/gits\nexec ",
                                     sh("command -v git"), " \"$@\"\n"));
  fs::permissions(shared / "bin/git", fs::perms::owner_all);
  env["PATH"] = cat(shared.string(), "/bin:", env["PATH"]);
  task("plain", "work; touch -d tomorrow .git/index");
  task("untidy", "work; echo 1 > left");
  ASSERT_EQ(run().states(), "plain:proven untidy:proven");
  EXPECT_EQ(sh(cat("grep '^[a-z].* pack-objects' ", shared.string(), "/gits | cut -d ' ' -f 1")), "untidy");
}

TEST_F(Shortcuts, ACommitWithAPartMissingDoesNotCostTheFiles) {
  task("a",
       "if first; then echo precious > lost; commit; rm -f .git/objects/$(git rev-parse HEAD:lost | sed 's,..,&/,');"
       " touch -d tomorrow .git/index; else work; fi");
  EXPECT_EQ(run().states(), "a:proven");
  EXPECT_EQ(sh("cat $AFKD_HOME/sessions/*/attempts/*/worktree/lost"), "precious");
}

TEST_F(Shortcuts, TasksWithTheSameBlockersShareOneMerge) {
  for (const auto* id : {"a", "b"}) task(id);
  for (const auto* id : {"c", "d"}) task(id, "", "Blocked by: a, b");
  settings["INTEGRATION"] = "0";
  const auto night = run({"-j", "2"});
  ASSERT_EQ(night.states(), "a:proven b:proven c:proven d:proven") << night;
  const auto merge = sh(cat("git rev-parse ", night.branch("c"), '~'));
  EXPECT_EQ(sh(cat("git rev-parse ", night.branch("d"), '~')), merge);
  EXPECT_EQ(sh(cat("git -C $AFKD_HOME/vaults/*.git for-each-ref --points-at ", merge, " | wc -l")), "1");
}

TEST_F(Shortcuts, AnEagerIntegrationIsGatedBesideTheLastTask) {
  settings["VERIFY_LOCK"] = "0";
  // The last task's gate passes only once the integration's has begun.
  settings["VERIFY_CMD"] = cat("cd ", shared.string(), "; echo $AFK_TASK >> gates; test $AFK_TASK != b ||",
                               " until grep -q _integration gates; do sleep 0.05; done");
  task("a");
  task("b", "until grep -qx a $S/gates; do sleep 0.05; done; work");
  const auto night = run({"--eager", "-j", "3"});
  EXPECT_EQ(night.verdict(), "green") << night;
  EXPECT_THAT(files_in(night.integration_branch()), IsSupersetOf({"a.txt", "b.txt"}));
  EXPECT_EQ(std::ranges::count(split(noted("gates"), "\n"), "_integration"), 1);
}

TEST_F(Shortcuts, AGateThatIsLinedUpRunsNothingBeforeItsTurn) {
  const auto port = shared / "port";
  settings["SETUP_CMD"] = cat("test $AFK_STAGE = implement || mkdir ", port.string());
  settings["VERIFY_CMD"] =
      cat("case $AFK_TASK in _*) ;; *) until test -e ", shared.string(), "/go; do sleep 0.05; done; esac");
  settings["TEARDOWN_CMD"] = cat("test $AFK_STAGE = implement || rmdir ", port.string());
  for (const auto* id : {"a", "b", "c"}) task(id);
  detach({"-j", "3"});
  const auto* checked_out = "grep -Lx $(git rev-parse HEAD) $AFKD_HOME/sessions/*/worktrees/*/commit | wc -l";
  await("two gates", [&] { return sh(checked_out) == "2"; });
  crash_daemon();
  EXPECT_EQ(ctl({"status"}).status, 0);
  write_file(shared / "go", "");
  const auto night = report({"wait"});
  EXPECT_EQ(night.states(), "a:proven b:proven c:proven");
  for (const auto* id : {"a", "b", "c"}) EXPECT_EQ(night.task(id)["history"].size(), 2) << night;
}

TEST_F(Shortcuts, ALargeSessionIsReportedLikeASmallOne) {
  task("last");
  for (int index = 0; index < 60; ++index) task(cat("done", index), "", "Status: done");
  const auto night = run();
  EXPECT_EQ(night.code, 0);
  EXPECT_EQ(text_at(night.task("last"), "state"), "proven");
  for (const auto* command : {"status", "report", "wait"}) {
    EXPECT_EQ(report({command}).json, night.json) << command;
    EXPECT_THAT(ctl({command}).out, HasSubstr("last")) << command;
  }
}

class ReusedSetup : public World {
 protected:
  ReusedSetup() {
    commit({{".gitignore", ".afk.env\nmodules\n"}, {"lock", "one\n"}});
    settings["SETUP_INPUTS"] = "lock";
    // Like an installer, it writes the worktree's path into what it makes.
    settings["SETUP_CMD"] =
        cat("echo $AFK_TASK >> ", shared.string(),
            "/setups; mkdir -p modules; cp lock modules/real; ln -s $PWD/modules/real modules/link");
    settings["VERIFY_CMD"] = "cmp lock modules/link";
  }

  [[nodiscard]] std::set<std::string> setups() const {
    const auto tasks_set_up = split(noted("setups"), "\n");
    return {tasks_set_up.begin(), tasks_set_up.end()};
  }
};

TEST_F(ReusedSetup, RunsOnlyForTheBaseChangedInputsAndTheIntegration) {
  task("spoils", "cmp lock modules/link && echo bad > modules/link && work && pause");
  task("plain", "cmp lock modules/link && work && pause");
  task("bumps", "echo two > lock; work");
  detach({"-j", "3"});
  for (const auto* id : {"spoils", "plain"}) await_agent(id);
  for (const auto* id : {"spoils", "plain"}) release(id);
  const auto night = report({"wait"});
  EXPECT_EQ(night.code, 0) << night;
  EXPECT_THAT(setups(), ElementsAre("_base", "_integration", "bumps"));
  EXPECT_THAT(files_in(night.integration_branch()), Each(Not(HasSubstr("modules"))));
}

TEST_F(ReusedSetup, IsNotKeptWhenFilesAloneWouldNotStandForIt) {
  task("a");
  const auto plain = settings;
  for (const auto& [name, value, why] : std::vector<std::array<std::string, 3>>{
           {"SETUP_CMD", plain.at("SETUP_CMD") + "; sleep 100 &", "leaves a process running"},
           {"SETUP_CMD", plain.at("SETUP_CMD") + "; echo >> check.sh", "it changed check.sh"},
           {"SETUP_INPUTS", "lokc", "no committed file matches SETUP_INPUTS"},
           {"SANDBOX", "0", "no sandbox"}}) {
    settings = plain;
    settings[name] = value;
    fs::remove(shared / "setups");
    EXPECT_EQ(run({"--fresh"}).code, 0);
    EXPECT_THAT(setups(), Contains("a")) << why;
    EXPECT_THAT(ctl({"logs", "_base"}).out, HasSubstr(why));
  }
}

TEST_F(ReusedSetup, ACommittedFileDoesNotPassForWhatTheSetUpMakes) {
  settings["INTEGRATION"] = "0";
  task("a", "echo patched > modules/real; git add -f modules/real; work", "Verify: `grep patched modules/real`");
  EXPECT_EQ(run().states(), "a:failed");
}

}  // namespace
}  // namespace afk
