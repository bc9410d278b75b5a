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
