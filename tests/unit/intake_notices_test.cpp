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
  for (const auto* names : {"#1 и #2", "01 und 02", "1 und 2", "01 | 02", "01 -> 02", "01. Also #2.", "#1 (and #2)",
                            "01 - the store, but also 02-b", "#1/#2"}) {
    EXPECT_THAT(third_of_three(cat("Blocked by: ", names)).notices,
                ElementsAre(StartsWith("03-c.md:3: \"02\" is read as part of a remark")))
        << names;
  }
  for (const auto* names : {"01 - needs 2 new tables", "01 (phase 2)", "01 - #3 builds on it", "01 (see #77)"})
    EXPECT_THAT(third_of_three(cat("Blocked by: ", names)).notices, IsEmpty()) << names;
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
