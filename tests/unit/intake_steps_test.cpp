#include "intake_lists.hpp"

namespace afk {
namespace {

using namespace testing;

std::string as_steps(const std::string& text) { return reading_of("tasks.md", text); }

TEST(IntakeSpecKit, APhaseIsOneTask) {
  const auto list = read_task_file({"tasks.md", R"(# Tasks: Shop
**Prerequisites**: plan.md
## Phase 1: Setup
- [x] T001 Make folders
## Phase 2: Cart
**Goal**: sums
### Tests (OPTIONAL)
- [x] T002 [P] [US1] A failing test
  - Status: done
  - Verify: it fails
### Code
- [ ] **T003** Pass it (depends on T002)
  - Depends on: T002
## Phase 3: Extras (optional)
- [ ] T004 Glitter
## Final Phase: Polish
- [ ] TXXX Tidy
## Validation checklist
- [ ] All paths are named
- [ ] T-shirts for all
)"});
  EXPECT_EQ(shape_of(list), "1* 2<1 4<2");
  EXPECT_THAT(list.form, HasSubstr("spec-kit"));
  EXPECT_THAT(list.tasks[1].brief, AllOf(HasSubstr("[x] T002"), HasSubstr("**T003**"), HasSubstr("All paths are named"),
                                         Not(HasSubstr("T001")), Not(HasSubstr("Glitter"))));
  EXPECT_EQ(list.tasks[1].verify, "");
  EXPECT_THAT(list.notices, ElementsAre(StartsWith("tasks.md:19: this box and 1 more"), HasSubstr("Extras")));
}

TEST(IntakeSpecKit, PhasesMayHaveOtherNamesOrRepeatTheirNumbers) {
  EXPECT_EQ(as_steps("# T\n## Работа\n### Этап 1\n- [ ] T001 a\n- [ ] T002 b\n### Этап 2\n- [ ] T003 c"), "1 2<1");
  EXPECT_EQ(as_steps("## PHASE 5\n- [ ] T001 a\n## phase 5\n- [ ] T002 b"), "1 2<1");
  EXPECT_EQ(as_steps("# Only a title\n- [x] T001 a\n- [ ] T002 b\n- [ ] T003 c"), "1* 2<1 3<2");
}

TEST(IntakeSpecKit, TickingAStepKeepsThePhaseTheSameTask) {
  const auto identity = [](const std::string& box) {
    return read_task_file({"tasks.md", cat("## Phase 1\n- ", box, " T001 a\n- [ ] T002 b")}).tasks[0].identity;
  };
  EXPECT_EQ(identity("[ ]"), identity("[x]"));
}

TEST(IntakeKiro, AParentIsOneTask) {
  const auto list = read_task_file({"tasks.md", R"(# Plan
- [ ] 1. Store
  - [x] 1.1 Schema
  - [ ]* 1.2 Property tests
- [x] 2. Menu
- [x] 2.1 List
- [ ] 2.2 (P) Prices
  - _Depends: 2.1_
- [ ]* 3. Glitter
- [ ] 4. Checkout
  - _Depends: 1.1, 2.2_  _Requirements: 9.9_
)"});
  EXPECT_EQ(shape_of(list), "1* 2<1 4<1,2");
  EXPECT_EQ(list.tasks[1].title, "Menu");
  EXPECT_THAT(list.tasks[1].brief, HasSubstr("2.2 (P) Prices"));
  EXPECT_THAT(list.notices, ElementsAre(HasSubstr("has open steps"), HasSubstr("marked optional")));
}

TEST(IntakeKiro, AHeadingMayBeTheParent) {
  const auto list =
      read_task_file({"tasks.md", "## 1. Store\n- [x] 1.1 a\n- [x] 1.2 b\n## 2. Menu\n- [x] 2.1 c\n- [ ] 2.2 d"});
  EXPECT_EQ(shape_of(list), "1* 2<1");
  EXPECT_EQ(list.tasks[1].title, "Menu");
  EXPECT_EQ(as_steps("- [x] 1.1 a\n- [ ] 1.2 b\n- [x] 2.1 c"), "1 2*<1");
  EXPECT_THAT(as_steps("- [ ] 1. a\n  - _Depends: 7.1_"), StartsWith("tasks.md:2: blocked by \"7\""));
}

TEST(IntakeKiro, AParentsOwnLinesCount) {
  EXPECT_EQ(as_steps("- [ ] 1. a\n  - [ ] 1.1 x\n- [ ] 2. b\n- [ ] 3. c\n  Blocked by: 1"), "1 2<1 3<1,2");
  EXPECT_THAT(as_steps("- [ ] 1. a\n  - [ ] 1.1 x\n- [ ] 2. b\n  Blocked by: 9"), HasSubstr("blocked by \"9\""));
}

TEST(IntakeKiro, NumberedBoxesAloneAreAChecklist) {
  EXPECT_EQ(read_task_file({"TODO.md", "- [ ] 3. a\n- [ ] 4. b\n- [ ] 2.0 release"}).form, "a Markdown checklist");
}

TEST(IntakeRetyped, WidePunctuationCounts) {
  EXPECT_EQ(as_steps("- [ ] 甲\n  Status：done\n- [ ] 乙\n- [ ] 丙\n  **Blocked by：** 1、2"), "1* 2<1 3<1,2");
}

TEST(IntakeRetyped, WhatOnlyLooksLikeABoxIsPointedOut) {
  const auto list = read_task_file({"TODO.md", "- [ ] A\n-[ ] B\n- [✓] C\n\n[ ] D\n\n☐ E\n\n[x](a.md) link"});
  EXPECT_THAT(list.notices,
              ElementsAre(StartsWith("TODO.md:2: this looks like a box, but is read as text, like 3 more")));
}

TEST(IntakeRetyped, MarkupWithoutEndIsRefusedBeforeItIsParsed) {
  EXPECT_THAT(as_steps(times(4'000, times(300, ">") + "a\n\n")), HasSubstr("over 1,000,000 lines and markers"));
}

TEST(IntakeTypedTask, IsOneTaskWhateverItHolds) {
  const auto list = read_typed_task("Fix the login\nVerify: `make login`\n\n## Steps\n- [ ] a\n- [ ] b");
  ASSERT_EQ(shape_of(list), "1");
  EXPECT_EQ(list.tasks[0].title, "Fix the login");
  EXPECT_EQ(list.tasks[0].verify, "make login");
  EXPECT_FALSE(capture([] { read_typed_task(" \n"); }));
}

}  // namespace
}  // namespace afk
