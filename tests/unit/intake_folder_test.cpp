#include <gmock/gmock.h>

#include "common/error.hpp"
#include "intake/task_list.hpp"

namespace afk {
namespace {

using namespace testing;

TaskList folder(std::vector<SourceFile> files) {
  for (auto& file : files) file.path = "tasks/" + file.path;
  return read_task_folder("tasks", std::move(files));
}

/// Reads `text` as task 09, beside three others.
TaskList with_task(const std::string& text) {
  return folder({{"01-lexer.md", "# Lexer"},
                 {"02-parser.md", "# 02 Parser, at last"},
                 {"03-cli.md", "# CLI"},
                 {"09-new.md", text}});
}

TaskSpec task(const std::string& body) { return with_task("# New\n\n" + body).tasks.back(); }

template <class Work>
std::string refusal(Work work) {
  const auto result = capture(work);
  if (result) return "accepted";
  EXPECT_EQ(result.error().code(), Exit::bad_input) << result.error().what();
  return result.error().what();
}

std::string refusal_of_folder(const std::string& text) {
  return refusal([&] { with_task(text); });
}

std::string refusal_of_folder(const std::vector<SourceFile>& files) {
  return refusal([&] { folder(files); });
}

std::string repeated(std::string_view text, int times) {
  std::string out;
  while (times-- > 0) out += text;
  return out;
}

TEST(IntakeFolder, TakesIdsFromNamesAndTitlesFromHeadingsInNaturalOrder) {
  const auto list =
      folder({{"10-b.md", "# The **big** `one`"}, {"set up; é.markdown", "Do it."}, {"2-a.md", "A\n=\n"}});
  ASSERT_THAT(list.tasks,
              ElementsAre(Field(&TaskSpec::id, "2"), Field(&TaskSpec::id, "10"), Field(&TaskSpec::id, "set up; é")));
  EXPECT_EQ(list.tasks[0].title, "A");
  EXPECT_EQ(list.tasks[1].title, "The big `one`");
  EXPECT_EQ(list.tasks[1].origin, "tasks/10-b.md:1");
  EXPECT_THAT(list.tasks[1].blocked_by, IsEmpty());
  EXPECT_EQ(list.tasks[2].brief, "Do it.");
}

TEST(IntakeFolder, LeavesOutIndexesAndTemplatesWithANotice) {
  const auto list = folder({{"README.md", ""}, {"_template.md", "Timeout: ?"}, {"05-index.md", "# Index the table"}});
  EXPECT_THAT(list.tasks, ElementsAre(Field(&TaskSpec::id, "05")));
  EXPECT_THAT(list.notices, ElementsAre(StartsWith("tasks/README.md:1: left out"), StartsWith("tasks/_template.md:1")));
}

TEST(IntakeBlockers, ReadsEverySpelling) {
  for (const auto* body : {
           "Blocked by: 01, 02",
           "**Blocked by:** #1 and #2.",
           "**BLOCKED BY**: 2 1 02",
           "__Depends On:__ 001-lexer; `02-parser.md`",
           "**Blocked by: 01-02**",
           "Blocked by: [01, 02]",
           "Depends on #1 (not #3), #2",
           "Dependencies: Task 1, Task 2",
           "Blocked by: 01 — has 3 tables, 3 views, 02 — the tree",
           "Blocked by: 01, 02, which builds the tree",
           "Blocked by: the tokens (#1), [it](../tasks/02%2Dparser.md#top)",
           "Blocked by: 01,\n02",
           "Owner: me\nBlocked by: 01, 02\n---",
           "- Status: open\n- Blocked by:\n  - 01\n  - 02\n- 03 is unrelated",
           "**Blocked by**\n\n1. Lexer\n2. Parser, at last\n\nThen 03.",
           "## Blocked by\n\n- [ ] #1 (a, b)\n+ Blocked by https://example.test/a/b/issues/2\n\n## Notes\n\n- #3",
           "## Depends on\n\nThese come first:\n\n#1\ntasks/02-parser.md",
           "Blocked by: 01 <!-- , 03 -->\nBlocked by: 02",
       }) {
    EXPECT_THAT(task(body).blocked_by, ElementsAre("01", "02")) << body;
  }
}

TEST(IntakeBlockers, ReadsFrontMatter) {
  for (const auto* yaml : {"depends_on: [1, '02']", "blocked_by:\n  - #1\n  - #2", "blockedBy: #1, #2"}) {
    EXPECT_THAT(with_task(cat("---\n", yaml, "\n---\n# New")).tasks.back().blocked_by, ElementsAre("01", "02")) << yaml;
  }
}

TEST(IntakeBlockers, AreNotFoundInNoneCodeCommentsOrProse) {
  for (const auto* body : {
           "Blocked by: None, though 02 is related",
           "**Dependencies**: _none_",
           "Blocked by: -",
           "## Blocked by\n\nNone - unlike\n#2",
           "~~~\nBlocked by: 01\n~~~",
           "    Blocked by: 01",
           "<!--\nBlocked by: 01\n-->",
           "Text <!-- old:\nBlocked by: 01\n-->",
           "> Blocked by: 01",
           "## Dependencies\n\n- zlib 1.2\n- 3 new packages",
           "Depends on how fast #2 is.",
       }) {
    EXPECT_THAT(task(body).blocked_by, IsEmpty()) << body;
  }
  EXPECT_THAT(with_task("Dependencies: zlib").notices, ElementsAre(HasSubstr(":1: \"zlib\" names no task")));
  EXPECT_THAT(with_task("| Blocked by | 01 |").notices, ElementsAre(HasSubstr("start of a line")));
}

TEST(IntakeFolder, HtmlHidesNoLineUnderIt) {
  for (const auto* html :
       {"<!-- note -->", "<details>", "<br>", "<img src=\"a.png\">", "<div\n  class=a>", "<p><img src=a></p>",
        "<details>\n<summary>More</summary>", "<details>\n```\na\n\nb\n```\n</details>", "<pre>\nx\n</pre>",
        "<details><!--\nBlocked by: 02\n-->", "<!--\n<br>\nBlocked by: 02\n<img>\n-->", "- <img src=a>"}) {
    for (const auto* marker : {"", "- "}) {
      const auto list = with_task(cat("# New\n\n", html, '\n', marker, "Blocked by: 01\nVerify: make a\nStatus: done"));
      const auto& spec = list.tasks.back();
      EXPECT_THAT(spec.blocked_by, ElementsAre("01")) << html;
      EXPECT_EQ(spec.verify, "make a") << html;
      EXPECT_TRUE(spec.done) << html;
      EXPECT_THAT(list.notices, IsEmpty()) << html;
    }
  }
  EXPECT_TRUE(task("## Status\n<!-- open or done -->\ndone").done);
  EXPECT_EQ(task("Verify:\n<!-- one command -->\n```\nmake a\n```").verify, "make a");
  EXPECT_THAT(task("<br>\n## Acceptance criteria\n<br>\n- It works").criteria, ElementsAre("It works"));
  EXPECT_FALSE(task("<del>Status: done</del>").done);
  EXPECT_NE(task("<img src=a> Like this").identity, task("<img src=b> Like this").identity);
}

TEST(IntakeBlockers, AreReadAmongHtmlAndOnLinesOfTheirOwn) {
  for (const auto* body :
       {"<!-- note --> Blocked by: 01, 02", "<!--\nnote\n--> Blocked by: 01, 02", "<p>Blocked by: 01, 02</p>",
        "<b>Blocked by:</b> 01, 02", "<strong>Blocked by</strong>: 01, 02", "<div>\n    Blocked by: 01, 02\n</div>",
        "Blocked by:\n<!-- ids -->\n- 01\n- 02",
        "## Blocked by\n<br>\n- 01\n- 02\n\n<details>\n<summary>Notes</summary>",
        "<h2>Blocked by</h2>\n<ul>\n<li>#1</li>\n<li>#2</li>\n</ul>", "Blocked by:\n01\n02", "Blocked by:\n\n01, 02",
        "Blocked by: 01 - 02", "\u200bBlocked\u200b by: 01, 02"}) {
    EXPECT_THAT(task(body).blocked_by, ElementsAre("01", "02")) << body;
  }
}

TEST(IntakeFolder, ALineThatSetsNothingIsPointedOut) {
  for (const auto* body : {"<!-- left open\nBlocked by: 01",
                           "<script> tags are escaped\nBlocked by: 01",
                           "```\nVerify: make",
                           "\n    Blocked by: 01",
                           "\n- Blocked by:\n- 01",
                           "Blocked by: 01\n02",
                           "Blocked by: 01\n- 02",
                           "Blocked by: 01\nand 02",
                           "\nBlocked on: 01",
                           "\nBlocekd by: 01",
                           "\nRequires: #1",
                           "\nBlocks: 01",
                           "\nThis is blocked by #1.",
                           "\n## ⛔ Blocked by\n- 01",
                           "\n**Dependencies**\n- #1",
                           "\nStatus:\n\ndone",
                           "\n✅ Status: done",
                           "\nStatus - done",
                           "\n| Status | done |",
                           "\nOwner: me<br>Status: done",
                           "\nStatus: open | Verify: `make`",
                           "\nVerfy: `make`",
                           "\n## Verify\n```\nmake\n```",
                           "\n## Verify: `make`",
                           "\n## Scope\n- src/**",
                           "+++\ndepends_on = [\"01\"]\n+++",
                           "---\nblockd_by: [1]\n---",
                           "---\ndone: true\n---"}) {
    EXPECT_THAT(with_task(body).notices, ElementsAre(StartsWith("tasks/09-new.md:2: "))) << body;
  }
  for (const auto* prose : {"Requires: a fast disk", "State: kept in memory", "## Verification\n\nTry it by hand.",
                            "## Scope\n\nOnly the menu.", "```\nStatus: done\n```", "<!--\nStatus: done\n-->"}) {
    EXPECT_THAT(with_task(prose).notices, IsEmpty()) << prose;
  }
}

TEST(IntakeFolder, AWrappedValueLosesNoPart) {
  EXPECT_THAT(task("Scope: src/**,\nlib/**").scope, ElementsAre("src/**", "lib/**"));
  EXPECT_THAT(refusal_of_folder("Verify: make\n  && make test"), StartsWith("tasks/09-new.md:2: Verify is ambiguous"));
  EXPECT_THAT(refusal_of_folder("---\nverify: ! grep TODO a\n---"),
              AllOf(StartsWith("tasks/09-new.md:2: "), HasSubstr("\"!\"")));
  EXPECT_EQ(with_task("---\nverify: '! grep TODO a'\n---").tasks.back().verify, "! grep TODO a");
}

TEST(IntakeBlockers, MayNameIdsThatLookLikeLists) {
  const auto list = folder(
      {{"a, b and c.md", "# One"}, {"no-cache.md", "# Two"}, {"z.md", "Blocked by: a, b and c\nBlocked by: no-cache"}});
  EXPECT_THAT(list.tasks.back().blocked_by, ElementsAre("a, b and c", "no-cache"));
}

TEST(IntakeGraph, RefusesUnknownBlockers) {
  EXPECT_EQ(refusal_of_folder("# New\n\nText\nBlocked by: 01, 07"),
            "tasks/09-new.md:4: blocked by \"07\", which is not in tasks/. Known ids: 01, 02, 03, 09.");
  for (const auto* body : {"Blocked by: 01, lexr", "Depends on #7", "Blocked by: other/repo#1", "Blocked by: 01/02",
                           "## Blocked by\n- legal review", "Blocked by: 01 7", "Blocked by: 01-other.md"}) {
    EXPECT_THAT(refusal_of_folder(body), HasSubstr("which is not in tasks/")) << body;
  }
}

TEST(IntakeGraph, NamesThePathOfACycle) {
  EXPECT_THAT(refusal_of_folder({{"1.md", "Blocked by: 2"}, {"2.md", "# B\nBlocked by: 3"}, {"3.md", "Blocked by: 2"}}),
              StartsWith("tasks/2.md:2: the blockers form a cycle: 2 -> 3 -> 2."));
  EXPECT_THAT(refusal_of_folder("Blocked by: 9"), HasSubstr("cycle: 09 -> 09"));
}

TEST(IntakeGraph, RefusesBadIdsAndEmptyLists) {
  EXPECT_THAT(refusal_of_folder({{"01-a.md", "A"}, {"1-b.md", "B"}}),
              StartsWith("tasks/1-b.md:1: duplicate id \"1\", also used by tasks/01-a.md:1"));
  EXPECT_THAT(refusal_of_folder({{"_integration.md", "A"}}), HasSubstr("reserved"));
  EXPECT_THAT(refusal_of_folder({{"a\x1b[1mb.md", "A"}}), HasSubstr("printable"));
  EXPECT_THAT(refusal_of_folder(std::vector<SourceFile>{}), StartsWith("tasks/ holds no tasks"));
}

TEST(IntakeStatus, IsDoneOnlyWhenItPlainlySaysSo) {
  for (const auto* body : {"Status: done", "**Status:** ✅ Resolved (May 3)", "status: `completed` in #4", "Status: ✅",
                           "## Status\n\nDone.", "Status: 404\n\nStatus: done"}) {
    EXPECT_TRUE(task(body).done) << body;
  }
  for (const auto* body :
       {"Status: ready-for-agent", "Status: backlog", "Status: not done", "Status: done, except docs",
        "Status: done when green", "Status: ~~done~~ open", "- [x] a", "Status: open\nStatus: done"}) {
    EXPECT_FALSE(task(body).done) << body;
  }
}

TEST(IntakeStatus, ADroppedTaskIsLeftOutAndCannotBlock) {
  const auto list = with_task("# New\nStatus: wontfix");
  EXPECT_THAT(list.tasks, SizeIs(3));
  EXPECT_THAT(list.notices, ElementsAre(HasSubstr("left out because its status is \"wontfix\"")));
  EXPECT_THAT(refusal_of_folder({{"1.md", "Status: cancelled"}, {"2.md", "Blocked by: 1"}}), HasSubstr("is left out"));
}

TEST(IntakeOptions, AreReadFromConsecutiveLines) {
  const auto spec = task(
      "**Timeout:** 1h 30m  \nMODEL: `gpt-5.1`\n*Effort*: High\nAgent: Codex\n"
      "Scope: **/*.{h,cpp}, `my docs/`, src/__init__.py\nChanges gate: yes");
  EXPECT_EQ(spec.timeout, 90min);
  EXPECT_EQ(spec.model, "gpt-5.1");
  EXPECT_EQ(spec.effort, "high");
  EXPECT_EQ(spec.agent, "codex");
  EXPECT_THAT(spec.scope, ElementsAre("**/*.h", "**/*.cpp", "my docs/", "src/__init__.py"));
  EXPECT_TRUE(spec.changes_gate);
}

TEST(IntakeOptions, AreReadFromFrontMatter) {
  const auto spec =
      with_task("---\ntitle: Named\nstatus: done\nverify: echo a, b\nscope: [src, lib]\n---\n## Why").tasks.back();
  EXPECT_EQ(spec.title, "Named");
  EXPECT_TRUE(spec.done);
  EXPECT_EQ(spec.verify, "echo a, b");
  EXPECT_THAT(spec.scope, ElementsAre("src", "lib"));
}

TEST(IntakeOptions, ProseStaysProseWithANotice) {
  for (const auto* line : {"Model: the Order table gains a column", "Model: Order", "Effort: 2 days", "Scope: small",
                           "Scope: only the files in src/", "Agent: whoever is free"}) {
    const auto list = with_task(line);
    const auto& spec = list.tasks.back();
    EXPECT_EQ(spec.model + spec.effort + spec.agent + join(spec.scope, ","), "") << line;
    EXPECT_THAT(list.notices, ElementsAre(AllOf(StartsWith("tasks/09-new.md:1: "), HasSubstr("prose")))) << line;
  }
}

TEST(IntakeOptions, BadValuesAreRefusedWithTheirLine) {
  for (const auto* line : {"Timeout: soon", "Timeout: 0s", "Timeout: -5m", "Changes gate: maybe", "Model: --yolo",
                           "Agent: `-x`", "Effort: -c x", "Model: haiku"}) {
    EXPECT_THAT(refusal_of_folder(cat("Model: opus\n", line)), StartsWith("tasks/09-new.md:2: ")) << line;
  }
}

TEST(IntakeVerify, TakesTheCodeSpanOrBlock) {
  for (const auto* body : {"**Verify:** `make t`, and don't skip any", "Verify: run `` make t ``",
                           "Verify:\n```sh\n$ make t\n```", "- verify: make t <!-- fast -->"}) {
    EXPECT_EQ(task(body).verify, "make t") << body;
  }
  EXPECT_EQ(task("- [ ] Verify: the page loads").verify, "");
}

TEST(IntakeVerify, TakesAPlainCommandVerbatim) {
  for (const auto* command :
       {R"(grep -q "a, and b\." *_x_* __init__.py && ls **)", R"(! find . -name \*.o | grep '`a`')",
        "CI=1 go test ./...", "[ -f a ] && (cd b; make) < in > out"}) {
    EXPECT_EQ(task(cat("**Verify:** ", command)).verify, command);
  }
}

TEST(IntakeVerify, RefusesWhatIsAmbiguous) {
  for (const auto* text : {"`a` or `b`", "make test, plus a new case", "that it loads", "All tests pass",
                           "test -n `ls`", "`a` && b", "`make", "make test (fast)", "\n```\na\nb\n```"}) {
    EXPECT_THAT(refusal_of_folder(cat("Verify: ", text)), HasSubstr("Verify is ambiguous")) << text;
  }
}

TEST(IntakeIdentity, FollowsTheWorkAndNotItsTracking) {
  const auto identity = [](const std::string& name, const std::string& text) {
    return folder({{"0-first.md", "# First"}, {name, text}}).tasks.back().identity;
  };
  const auto original = identity("11-a.md", "# 11 Sum\n\nAdd them.\n\n- [ ] `exact`\n");
  EXPECT_EQ(identity("11-a.md", "\xEF\xBB\xBF# 11 Sum \r\n\r\nAdd them.  \r\n\r\n* [x] `exact`\r\n\r\n"), original);
  EXPECT_EQ(identity("12-a.md",
                     "---\nstatus: done\n---\n# 12 Sum\nStatus: whatever\n\nAdd them.\n- [X] `exact`\n"
                     "## Blocked by\n- 0\n"),
            original);
  EXPECT_NE(identity("11-a.md", "# 11 Sum\n\nAdd them up.\n\n- [ ] `exact`\n"), original);
  EXPECT_NE(identity("1.md", "# 404 page"), identity("1.md", "# 500 page"));
  EXPECT_NE(identity("1.md", "Dependencies: zlib"), identity("1.md", "Dependencies: zstd"));
  EXPECT_NE(identity("1.md", "Use `a\nb`"), identity("1.md", "Use `a\nc`"));
}

TEST(IntakeLimits, NamesWhatIsWrongWithTheBytes) {
  EXPECT_THAT(refusal_of_folder(" \r\n"), HasSubstr("is empty"));
  EXPECT_THAT(refusal_of_folder("\xFF\xFE#"), HasSubstr("UTF-16"));
  EXPECT_THAT(refusal_of_folder(std::string("a\0b", 3)), HasSubstr("binary"));
  EXPECT_THAT(refusal_of_folder("# A\ncaf\xE9"), HasSubstr(":2: this line is not valid UTF-8"));
  EXPECT_THAT(refusal_of_folder("\xED\xA0\x80"), HasSubstr("not valid UTF-8"));
  EXPECT_THAT(refusal_of_folder("---\na: 1\nb: c: d\n---\n"), HasSubstr(":3: the front matter is not valid YAML"));
}

TEST(IntakeLimits, ABriefMayHaveOneMegabyte) {
  EXPECT_THAT(with_task(std::string(largest_brief, 'a')).tasks.back().brief, SizeIs(largest_brief));
  EXPECT_THAT(refusal_of_folder(std::string(largest_brief + 1, 'a')), HasSubstr("1 MB"));
}

TEST(IntakeLimits, RefusesAbsurdNestingAndAliases) {
  EXPECT_THAT(refusal_of_folder(repeated("> - ", 100'000) + "a"), HasSubstr("nest over"));
  EXPECT_THAT(refusal_of_folder(cat("---\na: ", repeated("[", 9'000), repeated("]", 9'000), "\n---")),
              HasSubstr("too deeply"));
  EXPECT_THAT(
      refusal_of_folder(cat("---\na: &a ", repeated("x", 9'000), "\nscope: [", repeated("*a, ", 9'000), "]\n---")),
      HasSubstr("aliases"));
  EXPECT_THAT(refusal_of_folder("---\ndepends_on: &a [*a]\n---"), HasSubstr("flat list"));
}

}  // namespace
}  // namespace afk
