#include <gmock/gmock.h>

#include "common/error.hpp"
#include "intake/task_list.hpp"

namespace afk {
namespace {

using namespace testing;

TaskList checklist(const std::string& text) { return read_task_file({"TODO.md", text}); }

/// "2 Title <1" for each task, with a star when it is done.
Strings summary(const std::string& text) {
  Strings lines;
  for (const auto& task : checklist(text).tasks) {
    lines.push_back(cat(task.id, task.done ? "* " : " ", task.title, task.blocked_by.empty() ? "" : " <",
                        join(task.blocked_by, ",")));
  }
  return lines;
}

std::string checklist_refusal(const std::string& text) {
  const auto result = capture([&] { checklist(text); });
  return result ? "accepted" : result.error().what();
}

std::string boxes(int count) {
  std::string text;
  for (int number = 0; number < count; ++number) text += cat("- [ ] Job ", number, '\n');
  return text;
}

TEST(IntakeChecklist, ChainsTopLevelBoxesOfAnyListStyle) {
  EXPECT_THAT(
      summary("- [x] A\n* [X] B\n+ [ ] C that\n  wraps\n\n1. [ ] **D**\n\n- Group\n  - [ ] E\n- [x](a.md) link"),
      ElementsAre("1* A", "2* B <1", "3 C that wraps <2", "4 D <3", "5 E <4"));
}

TEST(IntakeChecklist, IgnoresBoxesInCodeCommentsAndQuotes) {
  EXPECT_THAT(summary("```\n- [ ] a\n```\n<!--\n- [ ] b\n-->\n> - [ ] c\n\n- [ ] D\n  ```\n- [ ] E"),
              ElementsAre("1 D", "2 E <1"));
}

TEST(IntakeChecklist, HtmlAndIndentationHideNoList) {
  for (const auto* text :
       {"<img src=\"logo.png\">\n- [x] A\n- [ ] B\n  Verify: make b",
        "- [x] A\n<details>\n<summary>More</summary>\n- [ ] B\n  Verify: make b\n</details>",
        "<details>\n- [x] A\n</details>\n<br>\n- [ ] B\n  <img src=a>\n  - [ ] b\n\n  Verify: make b",
        "<div>\n    - [x] A\n    - [ ] B\n      Verify: make b\n</div>",
        "    # List\n\n    - [x] A\n\n    - [ ] B\n      Verify: make b",
        "# List\n\t- [x] A\n\t- [ ] B\n\t\t- [ ] b\n\n\t\tVerify: make b",
        "- [x] A\n## Then\n    1. [ ] B\n       Verify: make b"}) {
    ASSERT_THAT(summary(text), ElementsAre("1* A", "2 B <1")) << text;
    EXPECT_EQ(checklist(text).tasks[1].verify, "make b") << text;
    EXPECT_THAT(checklist(text).notices, IsEmpty()) << text;
  }
  for (const auto* text : {"To do:\n    - [ ] A\n\n    - [ ] B", "To do:\n\t- [ ] A\n\t- [ ] B"}) {
    EXPECT_THAT(summary(text), ElementsAre("1 A", "2 B <1"));
    EXPECT_THAT(checklist(text).notices, ElementsAre(StartsWith("TODO.md:2: these indented boxes are read as tasks")));
  }
}

TEST(IntakeChecklist, NoBoxVanishesWithoutAWord) {
  EXPECT_THAT(summary("<img src=a>\n## Task 1: A\n\n## Task 2: B"), ElementsAre("1 A", "2 B <1"));
  EXPECT_THAT(checklist("<img src=a>\n-[ ] a\n\n- [ ] B").notices,
              ElementsAre(StartsWith("TODO.md:2: this looks like")));
  for (const auto* rest :
       {"\n\n> - [ ] b", "Like this:\n\n    - [ ] b", "\nLike this:\n    1. [ ] b", "```\n\n- [ ] b\n```sh\nls\n```",
        "<!--\n\n- [ ] b\n<!-- c -->", "<div>\n<pre>\n- [ ] b\n</pre>", "\n~~~\n    - [ ] b\n~~~"}) {
    const auto list = checklist(cat("- [ ] A\n\n", rest));
    EXPECT_THAT(list.tasks, SizeIs(1)) << rest;
    EXPECT_THAT(list.notices, ElementsAre(StartsWith("TODO.md:5: this "))) << rest;
  }
  EXPECT_THAT(checklist("> - [ ] a\n> - [ ] b").notices,
              ElementsAre("TODO.md:1: this box is in a quotation, so it does not count, like 1 more."));
  EXPECT_THAT(checklist("- [ ] A\n  ```\n  - [ ] example\n  ```\n\n```\nleft open").notices, IsEmpty());
  EXPECT_THAT(checklist_refusal("- [ ] A\n```sh\nls\n\n- [ ] B\n"),
              StartsWith("TODO.md:2: this code block is never closed"));
  EXPECT_THAT(checklist_refusal("<!-- a -->\n- [ ] A\n<!-- b\n\n- [ ] B\n"),
              StartsWith("TODO.md:3: this comment is never closed"));
}

TEST(IntakeChecklist, ALineUnderHtmlStaysWithItsBox) {
  for (const auto* html : {"<!-- note -->", "<br>", "  <details>\n  <summary>More</summary>", "</details>"}) {
    EXPECT_THAT(summary(cat("- [ ] A\n- [ ] B\n", html, "\n  Blocked by: none\n- [ ] C")),
                ElementsAre("1 A", "2 B", "3 C <2"))
        << html;
  }
}

TEST(IntakeChecklist, AMistypedBoxOrHeadingIsPointedOut) {
  EXPECT_THAT(summary("- [ ] A\n\u200b- [ ] B\n\ufeff- [ ] C"), ElementsAre("1 A", "2 B <1", "3 C <2"));
  for (const auto* line : {"<!-- note --> - [ ] B", "<br>- [ ] B", "- \\[ \\] B", "\u3000- [ ] B", "- [done] B",
                           "### [ ] B", "- [ ] B — Verify: `make`"}) {
    EXPECT_THAT(checklist(cat("- [ ] A\n", line)).notices, ElementsAre(StartsWith("TODO.md:2: "))) << line;
  }
  for (const auto* line : {"###Task 2: B", "### Task 2 B", "**Task 2: B**", "<h3>Task 2: B</h3>"}) {
    EXPECT_THAT(checklist(cat("### Task 1: A\n", line)).notices, ElementsAre(StartsWith("TODO.md:2: this starts no")))
        << line;
  }
}

TEST(IntakeChecklist, ATickAmongAHeadingsWordsFinishesNothing) {
  EXPECT_THAT(summary("## Task 1: Show ✅ icons\n## Task 2: Hide (done) items\n## Task 3: Menu ✅ done"),
              ElementsAre("1 Show ✅ icons", "2 Hide (done) items <1", "3* Menu <2"));
}

TEST(IntakeChecklist, OwnBlockersReplaceTheChain) {
  EXPECT_THAT(
      summary("- [ ] A\n- [ ] B\n  Blocked by: none\n- [ ] C\n\t- **Blocked by:** 1\n- [ ] D (depends on 1, 2)\n"
              "- [ ] E\n  Dependencies: zlib\n- [ ] F - Blocked by: none"),
      ElementsAre("1 A", "2 B", "3 C <1", "4 D <1,2", "5 E <4", "6 F"));
  EXPECT_THAT(checklist_refusal("- [ ] A\n  Blocked by: 2\n- [ ] B"),
              AllOf(StartsWith("TODO.md:2: the blockers form a cycle: 1 -> 2 -> 1"), HasSubstr("Blocked by: none")));
}

TEST(IntakeChecklist, LinesUnderABoxBelongToIt) {
  const auto list =
      checklist("- [ ] Verify: login\n  - [x] detail\n\n  Verify: make a\n- [ ] B\nTimeout: 5m\n\nModel: opus");
  ASSERT_THAT(list.tasks, SizeIs(2));
  EXPECT_THAT(list.tasks[0].brief, StartsWith("Verify: login\n- [x] detail\n\nVerify: make a"));
  EXPECT_EQ(list.tasks[0].verify, "make a");
  EXPECT_EQ(list.tasks[1].timeout, 5min);
  EXPECT_EQ(list.tasks[1].model, "");
  EXPECT_THAT(list.notices, ElementsAre(StartsWith("TODO.md:8: this line belongs to no task")));
}

TEST(IntakeChecklist, LeavesOutOptionalSectionsWithANotice) {
  const std::string text =
      "## Now\n- [ ] A\n## Future work\n### Deep\n- [ ] B\n## Optional chaining\n- [ ] C\n\n**Nice to have**\n- [ ] D\n"
      "## Polish (optional)\n- [ ] E";
  EXPECT_THAT(summary(text), ElementsAre("1 A", "3 C <1"));
  EXPECT_THAT(checklist(text).notices, ElementsAre("TODO.md:5: \"B\" is left out because it is under \"Future work\".",
                                                   StartsWith("TODO.md:10: "), StartsWith("TODO.md:12: ")));
  EXPECT_THAT(checklist_refusal("# Optional\n- [ ] A"), StartsWith("TODO.md holds no tasks"));
}

TEST(IntakeChecklist, TaskHeadingsAreTheTasks) {
  const std::string text =
      "# Plan\n### Task 1: A\n- [x] a\n### Task 2: B\n- [x] a\n#### More\n- [ ] b\n### Task 5 — C ✅\nBlocked by: Task "
      "1\n"
      "## Afterwards\n- [ ] celebrate";
  EXPECT_THAT(summary(text), ElementsAre("1* A", "2 B <1", "5* C <1"));
  EXPECT_THAT(checklist(text).notices, ElementsAre(StartsWith("TODO.md:11: ")));
  EXPECT_THAT(checklist_refusal("## Task 1: A\n## Task 1: B"), StartsWith("TODO.md:2: duplicate id"));
}

TEST(IntakeChecklist, WithoutBoxesOrWithOnlyCriteriaItIsOneTask) {
  EXPECT_THAT(summary("# Fix it\n\n- soon"), ElementsAre("1 Fix it"));
  EXPECT_THAT(summary("# Fix it\n## Acceptance criteria\n- [x] a\n- [ ] b"), ElementsAre("1 Fix it"));
}

TEST(IntakeChecklist, SharedTextReachesTheBriefButNotTheIdentity) {
  const auto task =
      checklist("# Shop\nUse C.\n## Back\nNo SQL.\n- [ ] Cart\n## Front\n- [ ] Page\n## Notes\nBe brief.").tasks[0];
  EXPECT_THAT(task.brief, AllOf(StartsWith("Cart"), HasSubstr("# Shop\nUse C."), HasSubstr("## Back\nNo SQL."),
                                HasSubstr("Be brief."), Not(HasSubstr("Front")), Not(HasSubstr("Page"))));
  EXPECT_EQ(task.identity, "Cart");
}

TEST(IntakeChecklist, IdentitySurvivesTickingMovingAndRenumbering) {
  EXPECT_EQ(checklist("9. [ ] A\n   - [ ] b\n   ```\n   c\n   ```").tasks[0].identity,
            checklist("- [ ] Z\n\n10. [x] A (blocked by 1)\n    Status: done\n    - [x] b\n    ```\n    c\n    ```")
                .tasks[1]
                .identity);
  EXPECT_EQ(checklist("## Task 1: A\nText\n\n---\n## Task 2: B").tasks[0].identity,
            checklist("## Task 1: B\n## [x] Task 2: A\nText").tasks[1].identity);
  EXPECT_NE(checklist("- [ ] 1 retry").tasks[0].identity, checklist("- [ ] retry").tasks[0].identity);
}

TEST(IntakeChecklist, BoundsTheContextOfALongList) {
  const auto list = checklist(cat(std::string(largest_brief, 'a'), "\n## Own heading\n", boxes(10'000)));
  ASSERT_THAT(list.tasks, SizeIs(10'000));
  EXPECT_THAT(list.tasks.back().brief, AllOf(SizeIs(Lt(4'000)), HasSubstr("Own heading")));
  EXPECT_THAT(list.notices, ElementsAre(HasSubstr("only its start")));
}

TEST(IntakeChecklist, FindsACycleThroughTheLongestList) {
  EXPECT_THAT(checklist_refusal("- [ ] A\n  Blocked by: 100000\n" + boxes(99'999)),
              AllOf(HasSubstr("cycle: 1 -> 100000 -> 99999"), SizeIs(Lt(500))));
  EXPECT_THAT(checklist_refusal(boxes(100'001)), StartsWith("TODO.md:100001: the list has over 100,000 tasks"));
}

}  // namespace
TEST(Checklist, ABoxPastedFromAPageOrATerminalIsStillABox) {
  const auto list = read_task_file({"list.md", "-\u00A0[\u00A0] one\n\x1b[32m- [ ] two\x1b[0m\n- [ ] three\n"});
  EXPECT_EQ(list.tasks.size(), 3);
}

}  // namespace afk
