#include "intake_lists.hpp"

namespace afk {
namespace {

using namespace testing;

TaskList third_of_three(const std::string& body) {
  return read_task_folder("t", {{"01-a.md", "# Store"}, {"02-b.md", "# Menu"}, {"03-c.md", "# Cart\n\n" + body}});
}

Strings notices_about(const std::string& name, const std::string& text) { return read_task_file({name, text}).notices; }

TEST(IntakeNotices, BlockersAreJoinedInAnyLetterCase) {
  for (const auto* names : {"01 AND 02", "#1 And #2", "#1 plus #2", "#1<br>#2", "01 (unlike #2), 02"}) {
    const auto list = third_of_three(cat("Blocked by: ", names));
    EXPECT_EQ(shape_of(list), "01 02 03<01,02") << names;
    EXPECT_THAT(list.notices, IsEmpty()) << names;
  }
}

TEST(IntakeNotices, ATaskThatOnlyARemarkNamesIsPointedOut) {
  for (const auto* names :
       {"#1 и #2", "01 und 02", "1 und 2", "01 | 02", "01 -> 02", "01. Also #2.", "#1 (and #2)",
        "01 - the store, but also 02-b", "#1/#2", "1 und 2 weil alles fehlt", "1 (und 2)",
        "1 sowie auch 2 weil alles fehlt", "none, except 2", "None (can start after 02)", "None - once #2 is in",
        "1 because of the store and 2 because of the menu", "1 - store sowie 2 wegen Preis"}) {
    EXPECT_THAT(third_of_three(cat("Blocked by: ", names)).notices,
                ElementsAre(StartsWith("03-c.md:3: \"02\" is read as part of a remark")))
        << names;
  }
  for (const auto* names : {"01 - needs 2 new tables", "01 (phase 2)", "01 - #3 builds on it", "01 (see #77)",
                            "None (02 comes after this)"})
    EXPECT_THAT(third_of_three(cat("Blocked by: ", names)).notices, IsEmpty()) << names;
}

TEST(IntakeNotices, BlockersInBracketsCountAnywhereInATitle) {
  for (const auto* title : {"C (blocked by 01) quick", "(Blocked by: 1) C quick", "C **[depends on #1]** quick"}) {
    const auto list = read_task_file({"a.md", cat("- [ ] A\n- [ ] B\n- [ ] ", title)});
    EXPECT_EQ(shape_of(list), "1 2<1 3<1") << title;
    EXPECT_EQ(list.tasks[2].title, "C quick");
    EXPECT_THAT(list.notices, IsEmpty()) << title;
    EXPECT_EQ(shape_of(read_task_folder("t", {{"01-a.md", "# A"}, {"02-c.md", cat("# ", title)}})), "01 02<01");
  }
}

TEST(IntakeNotices, OtherBlockersInATitleArePointedOut) {
  for (const auto* title : {"B blocked by 1 quick", "B, depends on task 1", "B (after #1) quick", "B waits for 1"}) {
    EXPECT_THAT(notices_about("a.md", cat("- [ ] A\n- [ ] ", title)), ElementsAre(StartsWith("a.md:2: blockers")))
        << title;
    EXPECT_THAT(notices_about("a.yaml", cat("- A\n- '", title, '\'')), ElementsAre(StartsWith("a.yaml:2: "))) << title;
  }
  for (const auto* title :
       {"Parse `a (blocked by 1) b`", "Price depends on 3 factors", "Retry if blocked by 403",
        "The hash depends on SHA-256", "It depends on UTF-8", "Fix requests blocked by 3 proxies"}) {
    const auto list = read_task_file({"a.md", cat("- [ ] ", title)});
    EXPECT_EQ(list.tasks[0].title, title);
    EXPECT_THAT(list.notices, IsEmpty()) << title;
  }
}

TEST(IntakeNotices, ANameInASentenceMattersOnlyIfATaskHasIt) {
  EXPECT_THAT(notices_about("a.yaml", "- {id: US-1, title: A}\n- B depends on US-1\n- C depends on UTF-8"),
              ElementsAre(StartsWith("a.yaml:2: ")));
  EXPECT_THAT(third_of_three("The hash depends on SHA-256, when not blocked by 2 proxies.").notices, IsEmpty());
  EXPECT_THAT(third_of_three("This depends on task-2.").notices, SizeIs(1));
}

TEST(IntakeNotices, AVerifyInATitleIsPointedOut) {
  for (const auto* line : {"- [ ] B Verify: `make x`", "- [ ] B **verify:** `x`", "### Task 1: B Verify: `make x`"})
    EXPECT_THAT(notices_about("a.md", line), ElementsAre(StartsWith("a.md:1: this is read as prose"))) << line;
  EXPECT_THAT(notices_about("a.md", "- [ ] Parse `a Verify: ` and `b`\n  - Verify: `make`"), IsEmpty());
  EXPECT_THAT(reading_of("a.md", "- [ ] A\n  Verify: `# make`"), StartsWith("a.md:2: Verify is only a comment"));
}

TEST(IntakeNotices, WhatWillNotBeDoneIsLeftOut) {
  for (const auto* heading : {"Won't do", "Won’t fix", "WONTFIX", "Not planned", "Non-goals"})
    EXPECT_EQ(reading_of("a.md", cat("- [ ] A\n## ", heading, "\n- [ ] B")), "1") << heading;
  EXPECT_EQ(reading_of("a.md", "- [ ] A\n## Won't do anything on click\n- [ ] B"), "1 2<1");
}

TEST(IntakeNotices, ABoxInMidLineIsPointedOut) {
  for (const auto* line : {"- [ ] B - [ ] c", "- [ ] B [ ] C", "- B [x]", "\nNext: - [ ] b", "- **[x]** B"}) {
    EXPECT_THAT(notices_about("a.md", cat("- [ ] A\n", line)), ElementsAre(HasSubstr("the middle of a line"))) << line;
  }
  for (const auto* line : {"- [ ] Parse [x] marks", "- [ ] Parse `a - [ ] B`", "- [ ] Read a[x]", "- [ ] See [x](u)"})
    EXPECT_THAT(notices_about("a.md", line), IsEmpty()) << line;
  EXPECT_THAT(notices_about("a.md", "- [ ] A\n  | | Task |\n  |-|-|\n  | [ ] | B |"),
              ElementsAre("a.md:4: this box is in a table, so it does not count."));
}

TEST(IntakeNotices, AnOptionalHeadingNeedsNoSpace) {
  EXPECT_EQ(reading_of("a.md", "- [ ] A\n#Optional\n- [ ] B\n\n#Release\n- [ ] C"), "1 3<1");
  EXPECT_EQ(reading_of("a.md", "- [ ] A\n```\n#optional\n```\n- [ ] B"), "1 2<1");
  for (const auto* line : {"Optional:", "- Nice to have", "<details><summary>Future work</summary>\n"}) {
    EXPECT_THAT(notices_about("a.md", cat("- [ ] A\n", line, "\n- [ ] B")),
                ElementsAre(AllOf(StartsWith("a.md:2: "), HasSubstr("is no heading"))))
        << line;
  }
}

TEST(IntakeNotices, AKeyUnderMetadataIsPointedOut) {
  const auto notices_for = [](std::string_view key) {
    auto notices = notices_about("a.yaml", cat("- title: A\n  metadata:\n    ", key));
    const auto in_front = read_task_folder("t", {{"1.md", cat("---\nmetadata:\n  ", key, "\n---\n# A")}}).notices;
    notices.append_range(in_front);
    return notices;
  };
  for (const auto* key : {"blocked_by: [2]", "dependsOn: US-1", "status: done", "passes: true", "verify: make",
                          "afk: {verify: make}", "depends_on: [{id: 2}]"})
    EXPECT_THAT(notices_for(key), ElementsAre(StartsWith("a.yaml:3: "), StartsWith("1.md:3: "))) << key;
  for (const auto* key : {"blocked_by: []", "status: open", "passes: false", "source: import"})
    EXPECT_THAT(notices_for(key), IsEmpty()) << key;
}

TEST(IntakeNotices, AChoiceOrAnExampleIsNotDone) {
  for (const auto* body : {"- status: completed | pending", "Status: done | pending | blocked", "Status: done, pending",
                           "Status: wontfix | open", "Status: ❌ done", "Status: ⏳ done", "Status: done ❌",
                           "<code>\nStatus: done\n</code>", "Like <code>\nStatus: done</code>",
                           "<blockquote>\n\n<p>Status: done</p>\n\n</blockquote>", "<blockquote>\nStatus: done"}) {
    const auto list = third_of_three(body);
    EXPECT_EQ(shape_of(list), "01 02 03") << body;
    EXPECT_THAT(list.notices, SizeIs(1)) << body;
  }
  for (const auto* body : {"Status: done | Owner: QA", "Status: ✅ **Done** | 2026-05-03", "Status: 🟢 done",
                           "<code>\nmake\n</code>\nStatus: done", "Wrap it in <code>.\nStatus: done\n<code>a</code>"}) {
    const auto list = third_of_three(body);
    EXPECT_EQ(shape_of(list), "01 02 03*") << body;
    EXPECT_THAT(list.notices, IsEmpty()) << body;
  }
}

TEST(IntakeNotices, MarkdownThatSetsNothingIsPointedOut) {
  EXPECT_THAT(third_of_three("Verify `make`").notices, ElementsAre(StartsWith("03-c.md:3: this is read as prose")));
  for (const auto* line :
       {"Priority: high, Status: done", "Add it. Verify: `make`", "Add it (deps: 1)", "## Notes (blocked by 01)"})
    EXPECT_THAT(third_of_three(line).notices, ElementsAre(StartsWith("03-c.md:3: "))) << line;
  EXPECT_THAT(third_of_three("Return {id: 1, status: done} (timeout: soon).").notices, IsEmpty());
  EXPECT_THAT(notices_about("a.md", "- [ ] ~~A~~\n- [x] ~~B~~"), ElementsAre(StartsWith("a.md:1: this title looks")));
  EXPECT_THAT(notices_about("a.md", "# A [done]"), ElementsAre(StartsWith("a.md:1: this title looks")));
  EXPECT_THAT(third_of_three("Verify `sum` returns 3").notices, IsEmpty());
  EXPECT_THAT(notices_about("a.md", "- [ ] A\n\n| | Task |\n|-|-|\n| [ ] | B |\n| - [x] C | |\n| [x](u) | `| [ ]` |"),
              ElementsAre("a.md:5: this box is in a table, so it does not count, like 1 more."));
}

TEST(IntakeNotices, ALabelledLineInADescriptionIsPointedOut) {
  for (const auto* line : {"Blocked by: 1", "- **Depends on:** #1", "Verify: `make`", "Verify: make test"}) {
    EXPECT_THAT(notices_about("a.json", cat("[\"A\",\n", R"({"title": "B", "description": "Do it.\n)", line, "\"}]")),
                ElementsAre(StartsWith("a.json:2: in \"description\"")))
        << line;
  }
  EXPECT_THAT(notices_about("a.yaml",
                            "- A\n- description: |\n    Blocked by: #1\n    Verify: `make`\n    Depends on zlib\n"
                            "    Verify: that it loads\n  verify: make\n  blocked_by: 1\n"),
              IsEmpty());
}

TEST(IntakeNotices, ASecondListOfTasksIsPointedOut) {
  for (const auto* rest : {"  tasks: [B]", "later:\n- title: B", "more_tasks: [B]", "phase2:\n  tasks: [B]"})
    EXPECT_THAT(notices_about("a.yaml", cat("tasks:\n- title: A\n", rest)), ElementsAre(StartsWith("a.yaml:3: ")))
        << rest;
  EXPECT_THAT(notices_about("a.yaml",
                            "tasks:\n- title: A\n  subtasks: [B]\n  features: [C]\ngoals: [D]\n"
                            "links: [{title: E, url: e}]\nproject: {title: F}\n"),
              IsEmpty());
}

TEST(IntakeNotices, TextInAYamlBlockNeedsNoSpaceAfterAColon) {
  EXPECT_THAT(
      notices_about("a.yaml", "- description: |\n    Search for\n\n    status:open\n  title: A\n- status:open\n"),
      ElementsAre(StartsWith("a.yaml:6: this sets nothing")));
}

}  // namespace
}  // namespace afk
