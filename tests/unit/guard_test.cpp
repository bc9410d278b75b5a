#include "guard/ruling.hpp"
#include "intake/question.hpp"
#include "support/scratch.hpp"

namespace afk {
namespace {

class GuardRail : public Test {
 protected:
  Ruling tries(const std::string& command, const std::string& tool = "Bash") {
    auto use = describe_tool_use(tool, command);
    use.head = "afk-1";
    auto ruling = rule_on(use, state, now);
    for (const auto& change : ruling.changes) {
      state.session.guard = change.guard;
      if (change.approval) state.decisions[*change.approval].spent = true;
    }
    return ruling;
  }

  bool allows(const std::string& command) { return tries(command).denial.empty(); }

  void owner_answers(const std::string& title, const std::string& options, const std::string& verb) {
    auto& decision = state.decisions.emplace_back(read_question({.title = title, .options = options, .pick = "B"}));
    decision.status = DecisionStatus::answered;
    decision.verb = verb;
  }

  Time now{1h};
  State state{.charter = {.repository = {.base_branch = "main"}, .work_branch = "afk-1"},
              .session = {.deadline = Time(2h)}};
};

TEST_F(GuardRail, RefusesPlainOneWayDoors) {
  for (const auto* command : {"git push",
                              "make && git -C . -c a=b push -f origin HEAD",
                              "X=1 sudo /usr/bin/git push",
                              "echo $(git push)",
                              "bash -lc 'git \"push\"'",
                              "if true; then git push; fi",
                              "git commit -m x\ngit push # done",
                              "timeout 5 git push 2>&1",
                              "gh pr merge 3",
                              "git branch -f main HEAD",
                              "git checkout main && git merge afk-1",
                              "git switch - ; git reset --hard afk-1",
                              "git update-ref refs/heads/main HEAD",
                              "git fetch . HEAD:main",
                              "git branch -D main",
                              "afkctl extend 1h",
                              "afkctl answer q1 A",
                              "git switch master && git checkout check.sh && git commit -am x",
                              "git branch -C HEAD main",
                              "timeout -s KILL 5 git push"}) {
    EXPECT_FALSE(allows(command)) << command;
  }
}

TEST_F(GuardRail, LetsOrdinaryWorkThrough) {
  for (const auto* command :
       {"git commit -m 'git push comes later'", "grep -r 'git push' docs", "git stash push", "git merge main",
        "git rebase main", "git diff main", "git checkout main -- a.txt && git commit -am x",
        "git checkout -b side main && git commit -am x", "git branch -f side main", "git push --dry-run",
        "cat > notes <<'EOF'\ngit push\nEOF\nmake", "echo done # git push",
        "afkctl ask --title push --options 'A:afkctl extend'"}) {
    EXPECT_TRUE(allows(command)) << command;
  }
}

TEST_F(GuardRail, AnAnswerOpensOnlyTheDoorThatItChoseAndOnlyOnce) {
  owner_answers("Push the branch?", "A:push;B:do not push", "B");
  owner_answers("Push the branch?", "A:push;B:wait", "PROCEED");
  owner_answers("Drop the table?", "A:yes;B:no", "A");
  EXPECT_FALSE(allows("git push"));
  owner_answers("Push the branch?", "A:yes;B:no", "A");
  EXPECT_FALSE(allows("git push && afkctl extend 1h"));
  EXPECT_TRUE(allows("git push"));
  EXPECT_FALSE(allows("git push"));
  owner_answers("Ready", "A:merge into main;B:wait", "A");
  EXPECT_TRUE(allows("git switch main && git merge afk-1"));
}

TEST_F(GuardRail, AMentionOfADoorDoesNotOpenIt) {
  for (const auto* option : {"Defer the push", "Stay local, I will push myself", "Use push notifications",
                             "Push notifications", "Extend the parser", "Move the helper into main.cpp"}) {
    owner_answers("Which?", cat("A:", option, ";B:other"), "A");
  }
  for (const auto* command : {"git push", "afkctl extend 8h", "git branch -f main HEAD"})
    EXPECT_FALSE(allows(command)) << command;
  owner_answers("Ready", "A:push the afk branch and keep it;B:wait", "A");
  EXPECT_FALSE(allows("git push -f"));
  EXPECT_FALSE(allows("git push origin HEAD:main"));
  EXPECT_TRUE(allows("git push -u origin afk-1"));
  owner_answers("Push to main?", "A:yes;B:no", "A");
  EXPECT_TRUE(allows("git push origin HEAD:main"));
}

TEST_F(GuardRail, TheWrapUpIsShortAndOnlyForWrappingUp) {
  now += 1h;
  EXPECT_TRUE(allows("git add -A && git commit -m \"$(cat <<'EOF'\nIt's (nearly) done; more later\nEOF\n)\""));
  EXPECT_FALSE(allows("echo more > work.txt"));
  EXPECT_FALSE(tries("", "Edit").halts);
  EXPECT_TRUE(tries("", "mcp__afk__report").denial.empty());
  EXPECT_FALSE(allows("git commit -m $(make)"));
  for (int call = 0; call < 4; ++call) EXPECT_FALSE(tries("", "Read").halts);
  EXPECT_TRUE(allows("git commit -m x"));
  EXPECT_TRUE(tries("make").halts);
  EXPECT_TRUE(tries("git status").halts);

  state.session.guard = {};
  EXPECT_TRUE(allows("git status"));
  now += 5min;
  EXPECT_TRUE(tries("git status").halts);
}

TEST_F(GuardRail, AnEarlyReportBuysNeitherAnotherSessionNorMoreTime) {
  state.session.ending = state.session.status = SessionStatus::completed;
  EXPECT_TRUE(allows("make"));
  EXPECT_FALSE(allows("afkctl start 8"));
  EXPECT_FALSE(allows("afkctl run tasks --for 8h"));
  now += 1h;
  EXPECT_TRUE(tries("make").halts);
}

TEST_F(GuardRail, DeepOrUnfinishedShellEnds) {
  std::string deep;
  for (int level = 0; level < 100'000; ++level) deep += "$(";
  now += 1h;
  EXPECT_FALSE(allows(deep));
  EXPECT_TRUE(allows("git commit -m \"never closed \\"));
}

}  // namespace
}  // namespace afk
