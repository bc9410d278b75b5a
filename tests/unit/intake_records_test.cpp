#include <random>

#include "intake_lists.hpp"

namespace afk {
namespace {

using namespace testing;

std::string as_json(const std::string& text) { return reading_of("prd.json", text); }
std::string as_yaml(const std::string& text) { return reading_of("tasks.yaml", text); }

TEST(IntakeRecords, WithoutEdgesPriorityIsTheOrder) {
  EXPECT_EQ(as_json(R"({"userStories": [{"id": "b", "title": "B", "priority": 10}, {"id": "c", "title": "C"},
                        {"id": "a", "title": "A", "priority": "2", "passes": true}]})"),
            "a* b<a c<b");
  EXPECT_EQ(as_json(R"([{"name": "A", "priority": "Low"}, {"name": "B", "priority": "P0"}, "C"])"), "2 3<2 1<3");
  EXPECT_EQ(as_json(R"([{"name": "A", "priority": null}, {"name": "B", "priority": 2}])"), "1 2<1");
}

TEST(IntakeRecords, KeysMayBeSpelledAnyWay) {
  for (const auto* list : {"userStories", "user_stories", "Stories", "TASKS"}) {
    for (const auto* edges : {"dependsOn", "depends_on", "blockedBy", "Dependencies"}) {
      EXPECT_EQ(as_json(cat(R"({")", list, R"(": [{"ID": 1, "Title": "A", "Completed": "TRUE"}, {"id": 2, "title": "B"},
                              {"id": "3", "title": "C", ")",
                            edges, R"(": [1, "#2"]}]})")),
                "1* 2 3<1,2");
    }
  }
  EXPECT_EQ(
      as_json(R"([{"id": "a", "title": "A", "blocks": ["c"]}, {"id": "b", "title": "B"}, {"id": "c", "title": "C"}])"),
      "a b c<a");
  EXPECT_EQ(as_json(R"([{"id": 1.1, "title": "A"}, {"id": 1.10, "title": "B", "dependsOn": "1.1"}])"), "1.1 1.10<1.1");
}

TEST(IntakeRecords, ALibraryIsNoBlockerButAnUnknownIdIsRefused) {
  const auto list = read_task_file({"prd.json", R"([{"title": "A", "dependencies": ["zod"]}, "B"])"});
  EXPECT_EQ(shape_of(list), "1 2<1");
  EXPECT_THAT(list.tasks[0].brief, HasSubstr("Dependencies: zod"));
  EXPECT_EQ(as_json(R"([{"id": "db", "title": "A"}, "B", {"title": "C", "prerequisites": ["db"]}])"), "db 2 3<db");
  EXPECT_EQ(as_json(R"([{"title": "A", "dependsOn": []}, "B"])"), "1 2");
  EXPECT_THAT(list.notices, ElementsAre(HasSubstr("\"zod\" names no task")));
  EXPECT_THAT(as_json("[{\"id\": \"US-1\", \"title\": \"A\",\n\"dependencies\": [\n\"US-9\"]}]"),
              StartsWith("prd.json:3: blocked by \"US-9\", which is not in prd.json"));
  EXPECT_THAT(as_json("[{\"title\": \"A\", \"blocks\": [7\n]}]"), StartsWith("prd.json:1: blocks \"7\""));
}

TEST(IntakeRecords, NoWordingIsLostFromTheBrief) {
  const auto task = read_task_file({"prd.json", R"({"project": "Shop", "tasks": [{"title": "Cart",
      "description": "Add it.", "testStrategy": "Click.", "acceptance_criteria": ["Sums", "Saves"], "passes": false,
      "subtasks": [{"id": 1, "title": "Schema", "status": "done"}], "hints": {"file": "cart.c"},
      "verify": ["make a", "cd b && make"], "scope": "src/**", "timeout": "5m"}]})"})
                        .tasks[0];
  EXPECT_THAT(task.brief, AllOf(StartsWith("Cart\n\nAdd it.\n\n### Test strategy\n\nClick."), HasSubstr("- Saves"),
                                HasSubstr("title: Schema\n  - status: done"), HasSubstr("file: cart.c"),
                                HasSubstr("project: Shop"), Not(HasSubstr("passes"))));
  EXPECT_THAT(task.criteria, ElementsAre("Sums", "Saves"));
  EXPECT_EQ(task.verify, "( make a ) && ( cd b && make )");
  EXPECT_THAT(task.scope, ElementsAre("src/**"));
  EXPECT_EQ(task.timeout, 5min);
  EXPECT_THAT(as_json(R"([{"title": "A", "verify": "Check that it works"}])"), HasSubstr("Verify is ambiguous"));
}

TEST(IntakeRecords, IdentityIsTheWordingAlone) {
  const auto identity = [](const std::string& text) { return read_task_file({"a.yaml", text}).tasks[0].identity; };
  const auto plain = identity("- {title: A, details: x, description: y, subtasks: [{title: s, status: open}]}");
  EXPECT_EQ(plain, identity("- {id: 9, subtasks: [{title: s, status: done}], description: y, details: x, title: A, "
                            "notes: tried, passes: true, priority: 3, updatedAt: now}"));
  EXPECT_NE(plain, identity("- {title: A, details: z, description: y, subtasks: [{title: s}]}"));
}

TEST(IntakeRecords, DoneIsNeverGuessed) {
  EXPECT_THAT(as_json("[{\"title\": \"A\",\n\"passes\": \"mostly\"}]"), StartsWith("prd.json:2: passes is \"mostly\""));
  EXPECT_THAT(as_json(R"([{"title": "A", "passes": true, "complete": false}])"), HasSubstr("contradicts passes"));
  EXPECT_THAT(as_json(R"([{"title": "A", "passes": true, "passes": false}])"), HasSubstr("is there twice"));
  const auto list = read_task_file({"prd.json", R"([{"title": "A", "status": "done", "passes": false}])"});
  EXPECT_EQ(shape_of(list), "1");
  EXPECT_THAT(list.notices, ElementsAre(HasSubstr("disagree")));
}

TEST(IntakeRecords, WhatWaitsForACancelledTaskIsLeftOutWithIt) {
  const auto list = read_task_file({"tasks.json", R"({"tags": {"master": {"tasks": [
      {"id": 1, "title": "A", "status": "cancelled"}, {"id": 2, "title": "B", "dependencies": [1]},
      {"id": 3, "title": "C", "dependencies": [2]}, {"id": 4, "title": "D", "subtasks": [{"id": 1, "title": "d"}]},
      {"id": 5, "title": "E", "dependencies": ["4.1"]}]}}})"});
  EXPECT_EQ(shape_of(list), "4 5<4");
  EXPECT_THAT(list.notices,
              ElementsAre(HasSubstr("\"cancelled\""), HasSubstr("\"B\" is left out because it is blocked by \"1\""),
                          HasSubstr("\"C\" is left out")));
}

TEST(IntakeRecords, TaskMastersOtherTagsAreNamedAndCanBeChosen) {
  const std::string text = R"({"web": {"tasks": [{"id": 7, "title": "W"}]}, "master": {"tasks": [{"title": "M"}]}})";
  EXPECT_THAT(read_task_file({"t.json", text}).notices, ElementsAre(HasSubstr("'t.json#web'")));
  EXPECT_EQ(reading_of("t.json", text), "1");
  EXPECT_EQ(reading_of("t.json", text, "web"), "7");
  EXPECT_THAT(reading_of("t.json", text, "wbe"), HasSubstr("under the tags web, master"));
  EXPECT_EQ(as_json(R"({"master": {"tasks": []}, "web": {"tasks": [{"id": 7, "title": "W"}]}})"), "7");
  EXPECT_THAT(as_json(R"({"name": "a package"})"), HasSubstr("holds no tasks"));
}

TEST(IntakeRecords, JsonAsPeopleSaveIt) {
  EXPECT_EQ(as_json("\xEF\xBB\xBF// mine\r\n[/* first */ {\"title\": \"Ж\"},\r\n\"B\"]\r\n"), "1 2<1");
  EXPECT_EQ(reading_of("PRD.JSON.txt", R"({"tasks": ["A", "B"]})"), "1 2<1");
  EXPECT_EQ(as_json("[\n\"A\",\n]"), "prd.json:2: JSON allows no comma before \"]\". Remove it.");
  EXPECT_THAT(as_json("[\n\"A\"\n\"B\"]"), StartsWith("prd.json:3: this is not JSON"));
  EXPECT_THAT(as_json("```json\n[]\n```"), HasSubstr("Remove the ``` lines"));
  EXPECT_EQ(reading_of("a.jsonl", "[\n\"A\",\n\"B\"]"), "1 2<1");
  EXPECT_THAT(as_json("[\n\"A\",\n"), HasSubstr("ends too soon"));
  EXPECT_EQ(read_task_file({"a.json", R"(["\u001b[31mA\u0000\r\nB"])"}).tasks[0].brief, "A\nB");
  EXPECT_THAT(reading_of("tasks.csv", "id,title\n1,A"), HasSubstr("reads no .csv"));
}

TEST(IntakeRecords, YamlGroupsRunInAscendingOrder) {
  EXPECT_EQ(as_yaml("tasks:\n- title: A\n  completed: yes\n- title: B\n- C"), "1* 2<1 3<2");
  EXPECT_EQ(as_yaml("tasks:\n- {title: Z}\n- {title: A, parallel_group: 10}\n- {title: B, parallel_group: 2}\n"
                    "- {title: C, parallel_group: 2}\n- {title: D}"),
            "1 2<5 3<1 4<1 5<3,4");
  EXPECT_THAT(as_yaml("- title: A\n  parallel_group: late"), StartsWith("tasks.yaml:2: parallel_group is \"late\""));
}

TEST(IntakeRecords, YamlAsPeopleTypeIt) {
  EXPECT_EQ(as_yaml("---\ntasks:\n  - title: A\n  - title: B\n  - title: C\n    depends_on: #1\n...\n"), "1 2 3<1");
  EXPECT_EQ(as_yaml("base: &b {completed: true, title: X}\ntasks:\n- <<: *b\n- {<<: *b, completed: false}"), "1* 2<1");
  EXPECT_THAT(read_task_file({"a.yml", "- title: Fix #12 first"}).notices, ElementsAre(HasSubstr("use quotes")));
  EXPECT_THAT(as_yaml("tasks:\n- title: Fix: this\n"), StartsWith("tasks.yaml:2: this is not valid YAML"));
  EXPECT_THAT(as_yaml("tasks: [A]\n---\ntasks: [B]"), StartsWith("tasks.yaml:3: a second YAML document"));
  EXPECT_THAT(as_yaml("tasks: [A]\ntasks: [B]"), StartsWith("tasks.yaml:2: the key \"tasks\" is there twice"));
  EXPECT_THAT(as_yaml(","), HasSubstr("not valid YAML"));
}

TEST(IntakeRecords, AKeyThatSetsNothingIsPointedOut) {
  const auto notices = [](std::string_view line) {
    return read_task_file({"t.yaml", cat("tasks:\n- title: A\n", line, '\n')}).notices;
  };
  for (const auto* line : {"  dependOn: [1]", "  needs: [1]", "  pases: true", "  isDone: true", "  status: [done]",
                           "  verfy: make", "  verifyCommand: make", "  verify: {command: make}", "  scope: {a: src/}",
                           "completed: true", "    completed:true"}) {
    EXPECT_THAT(notices(line), ElementsAre(AllOf(StartsWith("t.yaml:3: "), HasSubstr("sets nothing")))) << line;
  }
  EXPECT_THAT(notices("  needs: a fast disk\n  details: x\n  score: 3"), IsEmpty());
}

TEST(IntakeRecords, YamlDropsNoNegationFromACommand) {
  for (const auto* value : {"! grep TODO a", "[make, ! grep TODO a]"}) {
    EXPECT_THAT(reading_of("t.yaml", cat("tasks:\n- title: Café\n  verify: ", value)),
                AllOf(StartsWith("t.yaml:3: "), HasSubstr("\"!\"")));
  }
  EXPECT_EQ(read_task_file({"t.yaml", "- title: A\n  id: !!str 1\n  verify: '! grep TODO a'"}).tasks[0].verify,
            "! grep TODO a");
}

TEST(IntakeBeads, NoRetypedBlockerIsLost) {
  const auto reading = [](std::string_view members) {
    return reading_of("i.jsonl", cat(R"({"id":"a","title":"A","issue_type":"task"})", '\n', R"({"id":"b","title":"B",)",
                                     members, '}'));
  };
  EXPECT_EQ(reading(R"("depends_on":["a"])"), "a b<a");
  EXPECT_EQ(reading(R"("dependencies":[{"depends_on_id":"a","type":"blocked-by"}])"), "a b<a");
  EXPECT_THAT(reading(R"("dependencies":"a")"), StartsWith("i.jsonl:2: \"dependencies\" must be a list"));
  EXPECT_THAT(reading(R"("dependencies":[],"dependencies":["a"])"), HasSubstr("there twice"));
}

TEST(IntakeRecords, BlowUpsAreRefused) {
  EXPECT_THAT(as_json(times(100'000, "[")), HasSubstr("nest over 64"));
  EXPECT_THAT(as_yaml(times(1'000, "- ") + "a"), HasSubstr("nest over 64"));
  EXPECT_THAT(as_json(cat('[', times(100'000, "0,"), "0]")), HasSubstr("over 100,000 tasks"));
  EXPECT_THAT(as_json(std::string(largest_source_file + 1, ' ')), HasSubstr("over 50 MB"));
  EXPECT_THAT(as_yaml("- " + std::string(2 * largest_brief, 'a')), HasSubstr("over 1 MB"));
  EXPECT_THAT(as_yaml("&a [*a]"), HasSubstr("inside what it names"));
  auto laughs = cat("l0: &l0 ", std::string(10'000, 'a'), '\n');
  for (int level = 1; level < 30; ++level) {
    laughs += cat('l', level, ": &l", level, " [", times(9, cat("*l", level - 1, ',')), "]\n");
  }
  EXPECT_THAT(as_yaml(laughs), HasSubstr("aliases written out"));
}

std::string bead(const std::string& id, const std::string& status, const std::string& type, const Strings& links = {}) {
  Strings dependencies;
  for (const auto& link : links) {
    const auto parts = split(link, " ");
    dependencies.push_back(cat(R"({"type": ")", parts[0], R"(", "depends_on_id": ")", parts[1], R"("})"));
  }
  return cat(R"({"id": ")", id, R"(", "title": "T", "status": ")", status, R"(", "issue_type": ")", type,
             R"(", "dependencies": [)", join(dependencies, ","), "]}\n");
}

TEST(IntakeBeads, OnlyBlocksOrdersWorkAndParentsPassItDown) {
  const auto list = read_task_file(
      {"issues.jsonl", cat(bead("e", "open", "epic", {"blocks a"}), bead("e.10", "open", "task", {"parent-child e"}),
                           bead("e.2", "closed", "bug", {"parent-child e"}), bead("a", "in_progress", "task"), '\n',
                           bead("b", "open", "task", {"related a", "discovered-from a", "blocks t"}),
                           bead("t", "tombstone", "task"), bead("z", "open", "task", {"blocks e"}))});
  EXPECT_EQ(shape_of(list), "a b e.2* e.10<a z<e.2,e.10");
  EXPECT_THAT(list.notices, ElementsAre(AllOf(StartsWith("issues.jsonl:1: "), HasSubstr("\"epic\"")),
                                        AllOf(StartsWith("issues.jsonl:7: "), HasSubstr("\"tombstone\""))));
}

TEST(IntakeBeads, WhatCannotBeReadyIsLeftOut) {
  EXPECT_EQ(reading_of("i.jsonl",
                       cat(bead("a", "open", "task", {"blocks elsewhere"}), bead("b", "open", "task", {"blocks a"}),
                           bead("c", "closed", "task", {"blocks d"}), bead("d", "open", "task"),
                           bead("e", "open", "epic", {"parent-child e"}), bead("f", "open", "task", {"blocks c"}))),
            "c* d f<c");
  EXPECT_THAT(reading_of("i.jsonl", bead("a", "open", "task") + "<<<<<<< HEAD\n"),
              StartsWith("i.jsonl:2: this is not JSON"));
}

TEST(IntakeRecords, ADamagedFileIsReadOrRefusedWithItsName) {
  std::mt19937 random(7);
  for (const auto& sample : Variables{
           {"a.json",
            R"({"tasks": [{"id": 1, "title": "A", "blocks": [2]}, {"id": 2, "title": "B", "steps": ["c"]}]})"},
           {"a.jsonl", bead("a", "open", "epic") + bead("b", "open", "task", {"parent-child a"})},
           {"a.yaml", "x: &x {title: A}\ntasks:\n- <<: *x\n  parallel_group: 1\n- title: |\n    B\n  deps: [1]\n"},
           {"a.xml", R"(<P><M-A><depends>M-B</depends></M-A><ImplementationOrder><Phase-1 status="done">)"
                     R"(<step-1 module="M-A">a &amp; <b>c</b></step-1></Phase-1></ImplementationOrder></P>)"},
           {"a.md", "## Phase 1\n- [ ] T001 a\n## 2. B\n- [ ] 2.1 b\n  - _Depends: 1_\n- [ ]* 2.2 c\n"}}) {
    const auto& name = sample.first;
    const auto& text = sample.second;
    for (int round = 0; round < 200; ++round) {
      auto damaged = text;
      damaged.replace(random() % text.size(), random() % 4, text.substr(random() % text.size(), random() % 6));
      const auto list = capture([&] { return read_task_file({name, damaged}); });
      if (!list) {
        EXPECT_THAT(list.error().what(), StartsWith(name)) << damaged;
      }
    }
  }
}

}  // namespace
}  // namespace afk
