#include "support/world.hpp"

namespace afk {
namespace {

class TaskLists : public World {
 protected:
  /// "a b<a": what plan lists.
  [[nodiscard]] std::string planned(Strings arguments = {}) const {
    arguments.insert(arguments.begin(), {"plan", "--json"});
    const auto output = ctl(arguments);
    if (output.status != 0) return cat(output.status, ": ", output.err);
    const auto plan = Json::parse(output.out);
    Strings words;
    for (const auto& entry : plan["tasks"]) {
      const auto blockers = entry["blockedBy"].get<Strings>();
      words.push_back(cat(text_at(entry, "id"), blockers.empty() ? "" : "<", join(blockers, ",")));
    }
    return join(words, " ");
  }
};

TEST_F(TaskLists, FindsTheOneListWithWorkLeft) {
  commit({{"tasks/celery.py", "pass\n"}, {"tasks/README.md", "Jobs\n"}, {"PRD.md", "# Only prose\n"}});
  EXPECT_THAT(planned(),
              AllOf(StartsWith("2: "), HasSubstr("found no task list"), HasSubstr("PRD.md (it holds no list)")));
  commit({{"Todo.md", "- [x] Old\n"}, {"scripts/ralph/prd.json", R"({"userStories": [{"id": "S", "title": "A"}]})"}});
  const auto found = ctl({"plan"});
  EXPECT_THAT(found.out, AllOf(StartsWith("scripts/ralph/prd.json: 1 task"), HasSubstr("user stories")));
  EXPECT_THAT(found.err, HasSubstr("Todo.md (all done)"));
  commit({{"specs/001-cart/tasks.md", "## Phase 1\n- [ ] T001 a\n"}, {"tasks.yaml", "tasks: ["}});
  EXPECT_THAT(planned(), AllOf(StartsWith("2: "), HasSubstr("several task lists"), HasSubstr("scripts/ralph/prd.json"),
                               HasSubstr("specs/001-cart/tasks.md"), HasSubstr("not valid YAML")));
  EXPECT_THAT(planned({""}), HasSubstr("SOURCE is empty"));
}

TEST_F(TaskLists, AnotherToolsFolderStandsForItsList) {
  commit({{"cart/tasks.md", "## Phase 7\n- [ ] T001 a\n"},
          {"cart/spec.md", "# Spec\n"},
          {".taskmaster/tasks/tasks.json", R"({"master": {"tasks": ["A"]}, "web": {"tasks": ["B", "C"]}})"}});
  EXPECT_EQ(planned({"cart"}), "7");
  EXPECT_EQ(planned({".taskmaster"}), "1");
  EXPECT_EQ(planned({".taskmaster#web"}), "1 2<1");
}

TEST_F(TaskLists, OnlyPassesOverTheOrderButNeverANamedBlocker) {
  commit({{"TODO.md", "- [x] A\n- [ ] B\n- [ ] C\n- [ ] D\n- [ ] E (blocked by 3)\n"}});
  EXPECT_EQ(planned({"--only", "2,#4"}), "1 2<1 4<2");
  EXPECT_EQ(planned({"--only", "3-4", "--only", "5"}), "1 3<1 4<3 5<3");
  EXPECT_THAT(planned({"--only", "5"}), AllOf(StartsWith("2: "), HasSubstr("5 is blocked by 3"), HasSubstr("Add 3.")));
  EXPECT_THAT(planned({"--only", "6"}), HasSubstr("Known ids: 1, 2, 3, 4, 5"));
  EXPECT_THAT(planned({"--only", ","}), HasSubstr("--only is empty"));
}

TEST_F(TaskLists, OnlyBuildsOnWhatAnEarlierNightDelivered) {
  task("a");
  task("b", "test -e a.txt && work", "Blocked by: a");
  task("c");
  EXPECT_EQ(run({"--only", "a"}).states(), "a:proven");
  const auto second = run({"--only", "b"});
  EXPECT_EQ(second.states(), "a:proven b:proven") << second;
  EXPECT_THAT(launches(), ElementsAre("a", "b"));
}

TEST_F(TaskLists, RunsOneTaskFromTheCommandLine) {
  const std::string text = "Say it's $(touch pwned) done";
  save_settings();
  const auto night = report({"run", "--task", text});
  EXPECT_EQ(night.states(), "1:proven") << night;
  EXPECT_THAT(prompt("1", "implement", 1), HasSubstr(text));
  EXPECT_THAT(ctl({"retry", "1"}).err, HasSubstr("afkctl run --task " + shell_quote(text)));
  EXPECT_THAT(planned({"--task", "Fix", "it"}), HasSubstr("in quotes"));
}

TEST_F(TaskLists, AGracePlanRunsInOrderWithinItsScopesOntoOneBranch) {
  std::string modules;
  std::string steps;
  for (int number = 1; number <= 5; ++number) {
    modules += cat("<M-", number, "><depends>", number == 3 ? "M-2" : "none", "</depends><target><source>./1.", number,
                   ".txt</source><tests>./BROKEN</tests></target></M-", number, '>');
    steps += cat("<step-", number, " module=\"M-", number, "\">Write it</step-", number, '>');
  }
  commit(
      {{"docs/development-plan.xml", cat("<DevelopmentPlan><Modules>", modules, "</Modules><ImplementationOrder>",
                                         "<Phase-1>", steps, "</Phase-1></ImplementationOrder></DevelopmentPlan>")}});
  script("1.3", "implement", "test -e 1.2.txt && work");
  script("1.4", "implement", "echo more > elsewhere.txt; work");
  script("1.5", "implement", "touch BROKEN; work");
  settings["MAX_ATTEMPTS"] = "1";
  save_settings();
  const auto night = report({"run"});
  EXPECT_EQ(night.states(), "1.1:proven 1.2:proven 1.3:proven 1.4:deferred 1.5:failed") << night;
  EXPECT_THAT(launches(), ElementsAre("1.1", "1.2", "1.3", "1.4", "1.5"));
  EXPECT_THAT(files_in(night.integration_branch()), AllOf(IsSupersetOf({"1.1.txt", "1.2.txt", "1.3.txt"}),
                                                          Not(Contains("1.4.txt")), Not(Contains("BROKEN"))));
  EXPECT_THAT(ctl({"report"}).out, HasSubstr("ROLLBACK"));
}

}  // namespace
}  // namespace afk
