#include "accounts.hpp"

namespace afk {
namespace {

class Repositories : public Accounts {
 protected:
  Repositories() { settings["MAX_ATTEMPTS"] = "1"; }

  /// Goes on in a clone of the repository, which has three commits by then.
  void clone(const std::string& options) {
    commit({{"far/away.txt", "old\n"}, {"near/by.txt", "near\n"}});
    commit({{"far/away.txt", "new\n"}});
    sh(cat("git config uploadpack.allowFilter true; git clone -q ", options, " \"file://$PWD\" ../clone"));
    repo = root / "clone";
  }

  void use_lfs() const {
    sh("git lfs install --skip-repo; git lfs track '*.bin'; echo old > old.bin; echo same > same.bin; "
       "git add -A; git commit -qm 'Add large files'");
  }

  /// `prepare` runs in the submodule's own repository, before its first commit.
  void add_submodule(const std::string& prepare = ":") const {
    sh(cat("git config --global protocol.file.allow always; git init -qb main ../library; (cd ../library; ", prepare,
           "; echo one > code.txt; git add -A; git commit -qm Library); git submodule -q add ../library 'the lib'; "
           "git commit -qm 'Add the library'"));
  }

  /// Two tasks side by side, so that a merge is made too.
  void expect_a_night_that_merges() const {
    task("a");
    task("b");
    const auto night = run({"-j", "2"});
    ASSERT_EQ(night.states(), "a:proven b:proven") << night;
    EXPECT_EQ(night.verdict(), "green");
    EXPECT_EQ(sh(cat("git diff --name-status HEAD ", night.integration_branch())), "A\ta.txt\nA\tb.txt");
    sh(cat("git merge -q --ff-only ", night.integration_branch(), " && git fsck --no-dangling"));
  }

  [[nodiscard]] std::string refusal() const {
    task("a");
    const auto output = try_run();
    EXPECT_EQ(output.status, 2) << output.err;
    EXPECT_THAT(launches(), IsEmpty());
    return output.err;
  }
};

INSTANTIATE_TEST_SUITE_P(As, Repositories, each_account(), account_name);

TEST_P(Repositories, ADirtyCheckoutInUseIsLeftAsItWas) {
  commit({{"staged", "1\n"}, {"edited", "1\n"}});
  save_settings();
  sh("echo 0 > edited; git stash -q; git switch -qc side; echo side > edited; git commit -qam Side; git switch -q -; "
     "echo main > edited; git commit -qam Main; git merge -q side || true; echo 2 > staged; git add staged; "
     "touch BROKEN .git/index.lock; for hook in reference-transaction post-checkout pre-commit; do "
     "printf '#!/bin/sh\\ntouch hooked; exit 1\\n' > .git/hooks/$hook; chmod +x .git/hooks/$hook; done");
  const std::string everything =
      "find . ~/.gitconfig -type f ! -path './.git/objects/*' ! -path '*/refs/heads/afk/*' ! -name .afk.env "
      "-printf '%p %s %T@\\n' | sort";
  const auto before = sh(everything);
  task("a", "grep -q main edited && grep -q 1 staged && work");
  const auto night = run();
  EXPECT_EQ(night.states(), "a:proven") << night;
  EXPECT_EQ(sh(everything), before);
}

TEST_P(Repositories, Shallow) {
  clone("--depth 1");
  settings["VERIFY_CMD"] = "git log --oneline && git status";
  expect_a_night_that_merges();
  EXPECT_EQ(sh("git rev-parse --is-shallow-repository"), "true");
}

TEST_P(Repositories, SparseAndPartial) {
  clone("--sparse --filter=blob:none");
  sh("git sparse-checkout set --sparse-index near");
  settings["VERIFY_CMD"] = "grep -q new far/away.txt && git log --oneline";
  expect_a_night_that_merges();
  EXPECT_FALSE(fs::exists(repo / "far"));
}

TEST_P(Repositories, PartialWithoutTrees) {
  clone("--filter=tree:0");
  expect_a_night_that_merges();
}

TEST_P(Repositories, ALinkedWorktreeWithManyFilesSettingsAndSpacesInEveryPath) {
  sh("git config feature.manyFiles true; git config core.splitIndex true; git config extensions.worktreeConfig true; "
     "git worktree add -q '../my linked tree' -b linked");
  repo = root / "my linked tree";
  sh("git config --worktree user.name 'Linked User'");
  env["AFKD_HOME"] = state = root / "my state";
  commit({{"a folder/ü \"odd\" file.txt", "text\n"}});
  expect_a_night_that_merges();
  EXPECT_EQ(sh("git log -1 --format=%an"), "Linked User");
}

TEST_P(Repositories, AnAgentAddsAndEditsLfsFiles) {
  use_lfs();
  settings["ALLOW_RED_BASE"] = "1";
  settings["VERIFY_CMD"] = "grep -qx same same.bin && grep -qx edited old.bin && grep -qx added new.bin";
  task("a", "grep -qx old old.bin && echo edited > old.bin && commit && echo added > new.bin");
  const auto night = run();
  ASSERT_EQ(night.states(), "a:proven") << night;
  EXPECT_THAT(sh(cat("git show ", night.branch("a"), ":new.bin")), StartsWith("version https://git-lfs"));
  EXPECT_EQ(sh(cat("git merge -q ", night.branch("a"), "; cat old.bin new.bin")), "edited\nadded");
}

TEST_P(Repositories, WorkInASubmoduleReachesThatSubmodule) {
  use_lfs();
  add_submodule("git lfs track '*.bin'; echo inner > inner.bin");
  settings["ALLOW_RED_BASE"] = "1";
  settings["VERIFY_CMD"] =
      "cd 'the lib' && grep -qx two code.txt && grep -qx inner inner.bin && grep -qx more more.bin";
  task("a", "cd 'the lib' && grep -qx one code.txt && echo two > code.txt && echo more > more.bin");
  task("b", "git submodule update --init && work", "Blocked by: a");
  const auto night = run();
  ASSERT_EQ(night.states(), "a:proven b:proven") << night;
  EXPECT_EQ(sh("cat 'the lib/code.txt'"), "one");
  EXPECT_EQ(sh(cat("git merge -q ", night.integration_branch(),
                   "; git submodule -q update --no-fetch; cd 'the lib'; cat code.txt more.bin")),
            "two\nmore");
}

TEST_P(Repositories, WorkInASubmoduleOutlivesItsGitDirectory) {
  add_submodule();
  settings["ALLOW_RED_BASE"] = "1";
  settings["VERIFY_CMD"] = "grep -qx two 'the lib/code.txt'";
  task("a", "echo two > 'the lib/code.txt'; rm -rf 'the lib/.git'");
  const auto night = run();
  EXPECT_EQ(night.states(), "a:proven") << night;
}

TEST_P(Repositories, TwoTasksThatChangeOneSubmoduleConflict) {
  add_submodule();
  for (const auto* id : {"a", "b"}) task(id, "cd 'the lib'; work");
  const auto night = run();
  EXPECT_EQ(night.verdict(), "partial") << night;
  EXPECT_THAT(dump(night.json["integration"]["excluded"]), HasSubstr("the lib"));
}

TEST_P(Repositories, UnsupportedFormsAreRefusedByName) {
  const auto made_by = [&](const std::string& name, const std::string& script) {
    fs::create_directory(repo = root / name);
    sh(script);
    return refusal();
  };
  const std::string one_commit = "git add -A; git commit -q --allow-empty -m First";
  EXPECT_THAT(made_by("1", "git init -q --object-format=sha256; " + one_commit), HasSubstr("SHA-256"));
  EXPECT_THAT(made_by("2", "git init -q"), HasSubstr("has no commit yet"));
  EXPECT_THAT(made_by("3", cat("git init -q; echo '*.key filter=git-crypt' > .gitattributes; ", one_commit,
                               "; git config filter.git-crypt.clean cat")),
              HasSubstr("\"git-crypt\""));
  EXPECT_THAT(made_by("4", cat("git init -q; ", one_commit,
                               "; git config core.repositoryformatversion 1; git config extensions.novelty true")),
              HasSubstr("novelty"));
  EXPECT_THAT(made_by("5", cat("git init -q; git lfs install; git lfs track '*.bin'; echo 1 > a.bin; ", one_commit,
                               "; rm -r .git/lfs/objects a.bin")),
              HasSubstr("Git LFS content of a.bin is missing"));
}

TEST_P(Repositories, NoBranchOfTheUsersIsMoved) {
  sh("git branch afk; git branch other; git tag v1");
  const auto base = sh("git rev-parse HEAD");
  settings["MAX_ATTEMPTS"] = "2";
  task("a",
       "if first; then touch BROKEN; commit; else pause; git rm -q BROKEN; work; git branch -f main; git tag v1; fi");
  detach();
  await_agent("a");
  await("the branch", [&] { return !report().branch("a").empty(); });
  const auto taken = report().branch("a");
  const auto mine =
      sh(cat("git branch -f ", taken, " $(git commit-tree -m Mine -p HEAD HEAD^{tree}); git rev-parse ", taken));
  release("a");
  const auto night = report({"wait"});
  EXPECT_EQ(night.states(), "a:proven") << night;
  EXPECT_EQ(sh("git rev-parse " + taken), mine);
  EXPECT_EQ(night.task("a")["commit"], sh("git rev-parse " + night.branch("a")));
  EXPECT_EQ(sh("git rev-parse main afk other v1 | sort -u"), base);
}

TEST_P(Repositories, SeedFilesReachAgentsAndGatesButNoCommit) {
  commit({{".gitignore", ".afk.env\n.env\ndata/\n"}});
  sh("mkdir -p data/deep; echo seed | tee .env 'data/deep/a b' 'local [1].cfg' unseeded; chmod +x .env");
  settings["SEED_GLOBS"] = ".env data/ *.cfg";
  const std::string has_seeds =
      "test -x .env && ! test -e unseeded && test $(cat .env data/deep/* *.cfg | grep -c seed) = 3";
  settings["VERIFY_CMD"] = has_seeds;
  task("a", has_seeds + " && echo changed > .env && work");
  task("b", has_seeds + " && rm -rf .git && git init -q && echo b > b.txt");
  task("c", has_seeds + " && : > .gitignore && work");
  const auto night = run();
  ASSERT_EQ(night.states(), "a:proven b:proven c:proven") << night;
  EXPECT_THAT(files_in(night.integration_branch()), ElementsAre(".gitignore", "a.txt", "b.txt", "c.txt", "check.sh"));
  EXPECT_EQ(read_file(repo / ".env"), "seed\n");
}

TEST_P(Repositories, ASeedFileDoesNotStandInForACommittedOne) {
  sh("echo good > local.cfg");
  settings["SEED_GLOBS"] = "local.cfg";
  settings["VERIFY_CMD"] = "grep -q good local.cfg";
  task("a", "echo bad > local.cfg; git add -f local.cfg; commit");
  EXPECT_EQ(run().states(), "a:failed");
}

TEST_P(Repositories, ARecycledWorktreeCarriesNothingOver) {
  commit({{".gitignore", ".afk.env\n*.o\n"}, {"kept/file", "same\n"}, {"linked/file", "same\n"}});
  write_file(shared / "pristine.sh", R"sh(set -e
echo "$PWD" >> "$(dirname "$0")/trees"
test -z "$(git status --porcelain --ignored; git stash list; git config left.over; git tag; find . ~ /tmp -name '*left*')"
test "$(cat kept/file linked/file; stat -c %a kept kept/file; git ls-files -v | cut -c1 | uniq)" = "$(printf 'same\nsame\n755\n644\nH')"
)sh");
  write_file(shared / "litter.sh", R"sh(set -e
echo stashed > kept/file; git stash -q; git tag old; git config left.over 1
mkdir -p left.o/deep .git/hooks kept/left-empty; touch left.o/deep/x .git/hooks/left ~/left /tmp/left; mkfifo left-pipe.o
git update-index --skip-worktree linked/file; git update-index --assume-unchanged kept/file
chmod 0 left.o/deep; chmod 600 kept/file; chmod 500 kept
)sh");
  const auto pristine = cat("sh ", shared.string(), "/pristine.sh");
  settings["VERIFY_CMD"] = cat(pristine, " && sh ", shared.string(), "/litter.sh && cp -p linked/file x.o && ",
                               "echo diff > linked/file && touch -r x.o linked/file");
  for (const auto* id : {"a", "b"}) task(id, pristine + " && work && sh $S/litter.sh");
  const auto night = run();
  EXPECT_EQ(night.states(), "a:proven b:proven") << night << ctl({"logs", "b"}).out;
  const auto trees = split(noted("trees"), "\n");
  EXPECT_LT(std::set(std::from_range, trees).size(), trees.size());
}

TEST_P(Repositories, WorkSurvivesWhateverAnAgentDoesToItsRepository) {
  commit({{"newest.txt", "base\n"}});
  const Variables deeds{
      {"switch", "git switch -qc elsewhere; work"},
      {"detach", "git switch -q --detach; work"},
      {"reset", "git reset -q --soft HEAD~; work"},
      {"delete", "work; rm -rf .git"},
      {"anew", "rm -rf .git; git init -q; work"},
      {"lock", "echo text > lock.txt; touch .git/index.lock .git/HEAD.lock .git/config.lock"},
      {"config", "echo text > config.txt; echo '[broken' >> .git/config"},
      {"settings", "echo text > settings.txt; git config core.bare true; git config user.name Other"},
      {"closed", "mkdir in; echo text | tee closed.txt in/closed.txt; chmod 0 in closed.txt"},
      {"shut", "work; mkdir off; echo text > off/shut.txt; chmod 0 off"},
      {"nested", "git init -q inner; echo text | tee nested.txt inner/nested.txt"},
      {"gitlink", "git init -q sub; (cd sub; work); work"},
  };
  for (const auto& [id, deed] : deeds) task(id, deed);
  const auto night = run({"-j", "2"});
  EXPECT_EQ(night.code, 0) << night;
  const auto files = files_in(night.integration_branch());
  for (const auto& [id, deed] : deeds) EXPECT_THAT(files, Contains(id + ".txt"));
  EXPECT_THAT(files,
              IsSupersetOf({"newest.txt", "inner/nested.txt", "sub/gitlink.txt", "in/closed.txt", "off/shut.txt"}));
  EXPECT_EQ(sh(cat("git merge -q --ff-only ", night.integration_branch(), "; git log --format=%an | sort -u")),
            "Test User");
}

TEST_P(Repositories, AResetBelowTheBaseBecomesADoubtedCommitOnTopOfIt) {
  commit({{"newest.txt", "base\n"}});
  task("a", "git reset -q --hard HEAD~; work");
  const auto night = run();
  ASSERT_EQ(night.states(), "a:unproven") << night;
  EXPECT_EQ(sh(cat("git log --format= --name-status main..", night.branch("a"))), "A\ta.txt\nD\tnewest.txt");
}

TEST_P(Repositories, WhatAnAgentSetAsideIsKeptOnBranches) {
  task("stash", "for n in 1 2; do echo $n > stashed$n.txt; git add -A; git stash -q; done; work");
  task("untracked", "echo 1 > untracked.txt; git stash -qu");
  task("left", "work; git switch -q --detach HEAD~");
  task("orphan", "work; git switch -q --orphan nothing");
  const auto night = run({"-j", "2"});
  EXPECT_THAT(night.states(),
              AllOf(HasSubstr("left:failed"), HasSubstr("stash:proven"), HasSubstr("untracked:failed")));
  EXPECT_THAT(split(sh("git log --branches='afk/*' -m --format= --name-only"), "\n"),
              IsSupersetOf({"stashed1.txt", "stashed2.txt", "untracked.txt", "left.txt", "orphan.txt"}));
}

/// Each link is large enough to arrive as a pack, and waits until the one before it has its branch.
class Chain : public World {
 protected:
  Chain() {
    const auto* adds_noise = "head -c 100000 /dev/urandom > $AFK_TASK.bin; commit";
    task("a", adds_noise);
    task("b", cat("pause; ", adds_noise), "Blocked by: a");
    detach();
    await_agent("b");
    await("the first branch", [&] { return !sh("git branch --list 'afk/*/a'").empty(); });
  }

  Report finish() {
    release("b");
    return report({"wait"});
  }
};

TEST_F(Chain, NoLinkBringsACopyOfTheOnesBeforeIt) {
  ASSERT_EQ(finish().verdict(), "green");
  EXPECT_EQ(sh("for pack in .git/objects/pack/*.idx; do git show-index < $pack; done | cut -d' ' -f2 | sort | uniq -c "
               "| awk '{print $1}' | uniq"),
            "1");
}

TEST_F(Chain, ALinkArrivesWholeAfterTheOneBeforeItWasDeletedAndCollected) {
  sh("git branch -D $(git branch --list 'afk/*/a'); git reflog expire --expire=now --all; git gc -q --prune=now");
  const auto night = finish();
  EXPECT_THAT(files_in(night.branch("b")), IsSupersetOf({"a.bin", "b.bin"}));
  EXPECT_EQ(sh("git fsck --connectivity-only 2>&1"), "");
}

}  // namespace
}  // namespace afk
