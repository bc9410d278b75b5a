#include "intake_lists.hpp"

namespace afk {
namespace {

using namespace testing;

std::string grace_module(const std::string& name, const std::string& depends, const std::string& source = "src/") {
  return cat("<M-", name, "><purpose>Does ", name, "</purpose><depends>", depends, "</depends><target><source>", source,
             "</source><tests>by hand</tests></target></M-", name, ">");
}

std::string grace_step(const std::string& number, const std::string& module, const std::string& status = "") {
  return cat("<step-", number, " module=\"", module, '"', status.empty() ? "" : cat(" status=\"", status, '"'),
             ">Build it</step-", number, ">");
}

std::string grace_phase(int number, const std::string& steps, const std::string& status = "pending") {
  return cat("<Phase-", number, " status=\"", status, "\"><goal>Goal ", number, "</goal>", steps, "</Phase-", number,
             ">");
}

std::string grace_plan(const std::string& modules, const std::string& phases) {
  return cat("<DevelopmentPlan>\n<Modules>", modules,
             "</Modules>\n<DataFlow><DF-1><step-1>decoy</step-1></DF-1></DataFlow>\n", "<ImplementationOrder>", phases,
             "</ImplementationOrder>\n</DevelopmentPlan>");
}

TaskList read_grace(const std::string& modules, const std::string& phases) {
  return read_task_file({"plan.xml", grace_plan(modules, phases)});
}

std::string abc_modules() {
  return grace_module("A", "none") + grace_module("B", "M-A (for its types)") + grace_module("C", "None");
}

TEST(IntakeGrace, EdgesComeFromPhasesAndModules) {
  const auto list = read_grace(
      abc_modules(), grace_phase(1, grace_step("1", "M-B") + grace_step("2", "M-A") + grace_step("3", "M-C")) +
                         grace_phase(18, grace_step("18.4a", "M-C") + grace_step("5", "M-C")));
  EXPECT_EQ(shape_of(list), "1.1<1.2 1.2 1.3 18.4a<1.1,1.3 18.5<18.4a");
  EXPECT_THAT(list.tasks[0].brief, AllOf(HasSubstr("Does B"), HasSubstr("Goal 1"), HasSubstr("\"grace(M-B): \""),
                                         Not(HasSubstr("Does C")), Not(HasSubstr("decoy"))));
  EXPECT_THAT(list.notices, IsEmpty());
  EXPECT_TRUE(list.is_stepwise);
}

TEST(IntakeGrace, AStepWithoutAStatusHasItsPhases) {
  const auto list = read_grace(
      abc_modules(), grace_phase(1, grace_step("1", "M-A") + grace_step("2", "M-C", "In-Progress"), "completed") +
                         grace_phase(2, grace_step("1", "M-A", "superseded") + grace_step("2", "M-B", "planned")) +
                         grace_phase(3, grace_step("1", "M-A", "pending"), "deferred"));
  EXPECT_EQ(shape_of(list), "1.1* 1.2 2.2<1.1,1.2");
  EXPECT_THAT(list.notices, ElementsAre(HasSubstr("\"superseded\""), HasSubstr("\"deferred\"")));
}

TEST(IntakeGrace, AStepThatNeedsADeferredModuleIsLeftOut) {
  const auto list =
      read_grace(abc_modules(), grace_phase(1, grace_step("1", "M-A", "deferred") + grace_step("2", "M-B")) +
                                    grace_phase(2, grace_step("1", "M-C")));
  EXPECT_EQ(shape_of(list), "2.1");
  EXPECT_THAT(list.notices, Contains(HasSubstr("it depends on M-A")));
}

TEST(IntakeGrace, TheWrittenOrderStandsWhereModulesSayNothingUseful) {
  const auto steps = grace_step("1", "M-A") + grace_step("2", "M-B");
  const auto circle = read_grace(grace_module("A", "M-B") + grace_module("B", "M-A"), grace_phase(1, steps));
  EXPECT_EQ(shape_of(circle), "1.1 1.2<1.1");
  EXPECT_THAT(circle.notices, ElementsAre(HasSubstr("circle")));
  EXPECT_EQ(shape_of(read_grace(grace_module("A", "") + grace_module("B", "all the rest"), grace_phase(1, steps))),
            "1.1 1.2<1.1");
  const auto later =
      read_grace(abc_modules(), grace_phase(1, grace_step("1", "M-B")) + grace_phase(2, grace_step("1", "M-A")));
  EXPECT_EQ(shape_of(later), "1.1 2.1<1.1");
  EXPECT_THAT(later.notices, ElementsAre(HasSubstr("a later phase")));
  EXPECT_EQ(shape_of(read_grace(abc_modules(),
                                grace_phase(1, grace_step("1", "M-A") + grace_phase(2, grace_step("1", "M-A")) +
                                                   grace_step("1", "M-A")))),
            "1.1 2.1<1.1 1.1-2<2.1");
}

TEST(IntakeGrace, TheScopeIsTheModulesPathsAndNeverItsProse) {
  const auto scope = [](const std::string& source) {
    return read_grace(grace_module("A", "", source), grace_phase(1, grace_step("1", "M-A"))).tasks[0].scope;
  };
  EXPECT_THAT(scope("./src\\a.{c,h} (new), Makefile + ui/"), ElementsAre("src/a.c", "src/a.h", "Makefile", "ui/"));
  EXPECT_THAT(scope("src/a.c, and wherever it is called"), IsEmpty());
  EXPECT_THAT(scope("n/a"), IsEmpty());
  EXPECT_THAT(read_grace(abc_modules(), grace_phase(1, grace_step("1", "M-A, M-X"))).notices,
              ElementsAre(HasSubstr("step 1.1 may write anywhere")));
}

TEST(IntakeGrace, BareMarkupInTextIsKeptAsText) {
  const auto list = read_task_file(
      {"plan.xml",
       "\xEF\xBB\xBF\r\n<?xml version=\"1.0\" encoding=\"UTF-16\"?><!-- use --force -->" +
           grace_plan("",
                      grace_phase(1, R"(<step-1 note="a<b & c">Q&A &lt; 5 < List<Item> <b>now</b>&nbsp;</step-1>)"))});
  EXPECT_EQ(list.tasks[0].title, "Q&A < 5 < List<Item> now&nbsp;");
  EXPECT_THAT(list.tasks[0].brief, HasSubstr("a<b & c"));
  EXPECT_THAT(list.notices[0], StartsWith("plan.xml:5: a bare \"<\" is read as text"));
}

TEST(IntakeGrace, BrokenStructureAndBlowUpsAreRefused) {
  const auto reading = [](const std::string& steps) {
    return reading_of("plan.xml", grace_plan("", grace_phase(1, steps)));
  };
  EXPECT_THAT(reading("text <step-1 module=\"M-A\">never closed"),
              StartsWith("plan.xml:4: this is not well-formed XML"));
  EXPECT_THAT(reading("<step-1 status=\"done>a</step-1><step-2 status=\"x\">b</step-2>"), HasSubstr("not well-formed"));
  EXPECT_THAT(reading(times(100'000, "<a>")), HasSubstr("nest over 64"));
  EXPECT_THAT(reading(""), HasSubstr("holds no steps"));
  EXPECT_THAT(reading_of("plan.xml", "<!DOCTYPE a [<!ENTITY b \"ha\">]><a>&b;</a>"), HasSubstr("never expanded"));
}

std::string grace_change(const std::string& status) {
  return cat("<GraceChangePlan status=\"", status, R"("><C-CART><IntentSummary>Carts sum.</IntentSummary>
    <ObservedWriteScope><File>src/cart.c</File><Glob>tests/**</Glob></ObservedWriteScope><ImplementationPlan>
    <T-001><Title>Sum</Title><DependsOn></DependsOn><AcceptanceCriteria><Criterion>Adds</Criterion></AcceptanceCriteria>
      <Verification><Command>make a && make b</Command><Command>make c # slow</Command></Verification></T-001>
    <T-002><Title>Tax</Title><DependsOn/></T-002>
    <T-003><Title>Show</Title><DependsOn>T-001, T-002</DependsOn></T-003>
    <T-004><Title>Ship</Title><DependsOn><Task>T-002</Task><T-003/></DependsOn></T-004>
    </ImplementationPlan></C-CART></GraceChangePlan>)");
}

TEST(IntakeGrace, NoVerificationIsDroppedWithoutAWord) {
  const auto read = [](const std::string& inside) {
    const auto plan = replace_all(grace_change("approved"), "&", "&amp;");
    return read_task_file(
        {"plan.xml", replace_all(plan, "<DependsOn/>", cat("<Verification>", inside, "</Verification>"))});
  };
  const auto nested = read("<Commands><Command>false</Command><Slow><Command>make b</Command></Slow></Commands>");
  EXPECT_EQ(nested.tasks[1].verify, "( false ) && ( make b )");
  EXPECT_THAT(nested.notices, IsEmpty());
  EXPECT_THAT(read(" \n ").notices, IsEmpty());
  for (const auto* inside : {"make test-a", "<Run>make test-a</Run>"})
    EXPECT_THAT(read(inside).notices, ElementsAre(StartsWith("plan.xml:5: this <Verification> of T-002 runs nothing")));
}

TEST(IntakeGrace, DependenciesCountHoweverTheyAreWritten) {
  const auto reading = [](std::string_view module, std::string_view step) {
    return reading_of("p.xml", cat("<Plan><M-A/><M-B/><M-C>", module, "</M-C><ImplementationOrder><Phase-1>",
                                   "<step-1 module='M-A'/><step-2 module='M-B'/><step-3 module='M-C' ", step,
                                   "/></Phase-1></ImplementationOrder></Plan>"));
  };
  EXPECT_EQ(reading("<depends>M-A</depends><depends>M-B</depends>", ""), "1.1 1.2 1.3<1.1,1.2");
  EXPECT_EQ(reading("<dependencies>M-A</dependencies>", ""), "1.1 1.2 1.3<1.1");
  EXPECT_EQ(reading("", "depends='step-1'"), "1.1 1.2 1.3<1.1,1.2");
  EXPECT_EQ(reading("", "depends='none'"), "1.1 1.2 1.3");
}

TEST(IntakeGrace, ANearMissIsPointedOut) {
  const auto plan = grace_plan(abc_modules(), grace_phase(1, grace_step("1", "M-B", "done")));
  const auto notices_with = [](const std::string& text, std::string_view right, std::string_view wrong) {
    return read_task_file({"p.xml", replace_all(text, right, wrong)}).notices;
  };
  for (const std::string name : {"depend", "depnds", "requires"})
    EXPECT_THAT(notices_with(plan, "depends>", name + '>'), ElementsAre(StartsWith(cat("p.xml:2: \"", name, '"'))));
  for (const auto* wrong : {"state='done'", "staus='done'", "done='true'", "after='step-2'"})
    EXPECT_THAT(notices_with(plan, "status=\"done\"", wrong), ElementsAre(HasSubstr("sets nothing"))) << wrong;
  EXPECT_THAT(notices_with(plan, "status=\"pending\"", "state='done'"), ElementsAre(HasSubstr("sets nothing")));
  EXPECT_THAT(notices_with(plan, "status=\"done\"", "verification='V-M-B' needs='some care'"), IsEmpty());
  const auto change = replace_all(grace_change("approved"), "&", "&amp;");
  for (const auto* wrong : {"<DependOn><T-001/></DependOn>", "<State>done</State>", "<Gate>make</Gate>"})
    EXPECT_THAT(notices_with(change, "<DependsOn/>", wrong), ElementsAre(StartsWith("p.xml:5: "))) << wrong;
}

TEST(IntakeGrace, AChangeLosesNoRetypedEdgeOrCommand) {
  const auto list =
      read_task_file({"p.xml",
                      "<ChangePlan status='approved'><ImplementationPlan><T-1 title='A'><DependsOn/></T-1>"
                      "<T-2 title='B'><Depends>T-1</Depends>\n<Command>make</Command></T-2>"
                      "</ImplementationPlan></ChangePlan>"});
  EXPECT_EQ(shape_of(list), "T-1 T-2<T-1");
  EXPECT_THAT(list.notices, Contains(StartsWith("p.xml:2: this command is not run")));
}

TEST(IntakeGrace, AChangeRunsOnlyOnceApproved) {
  const auto list = read_task_file({"plan.xml", grace_change("approved")});
  EXPECT_EQ(shape_of(list), "T-001 T-002 T-003<T-001,T-002 T-004<T-002,T-003");
  EXPECT_EQ(list.tasks[0].verify, "( make a && make b ) && ( make c # slow\n)");
  EXPECT_THAT(list.tasks[0].criteria, ElementsAre("Adds"));
  EXPECT_THAT(list.tasks[3].scope, ElementsAre("src/cart.c", "tests/**"));
  EXPECT_THAT(list.tasks[3].brief, HasSubstr("Carts sum."));
  EXPECT_THAT(reading_of("plan.xml", grace_change("draft")), StartsWith("plan.xml:1: the plan's status is \"draft\""));
}

}  // namespace
}  // namespace afk
