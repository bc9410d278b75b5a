#include <algorithm>

#include "common/codec.hpp"
#include "intake/question.hpp"
#include "night.hpp"
#include "report/forecast.hpp"
#include "report/history.hpp"
#include "report/page/page.hpp"
#include "support/browser.hpp"

namespace afk {
namespace {

/// Adds hostile text to every string of a record that can take it, so that a new field is covered without being named.
template <class Record>
void poison(Record& record) {
  auto json = encode(record);
  const auto leaves = json.flatten();
  for (const auto& [pointer, value] : leaves.items()) {
    auto& leaf = json[Json::json_pointer(pointer)];
    const auto before = leaf;
    if (before.is_array()) leaf.push_back(hostile_text);
    if (before.is_string() && !text_at(leaves, pointer).starts_with('_'))
      leaf = text_at(leaves, pointer) + hostile_text;
    if (!capture([&] { return encode(decode<Record>(json)) == json; }).value_or(false)) leaf = before;
  }
  decode_into(json, record);
}

class Morning : public Night {
 protected:
  void pay_for(const std::string& id, Duration time, double dollars) {
    pass(time);
    agent_ends(id, {.ending = Ending::normal, .usage = {.cost_usd = dollars, .input_tokens = 1000}}, true);
  }

  /// Each task takes ten minutes of an agent, two of a gate, and a dollar.
  Experience steady_night() {
    settings.jobs = 1;
    start({task("a"), task("b").after({"a"})});
    for (const auto* id : {"a", "b"}) {
      pay_for(id, 10min, 1);
      pass(2min);
      gate_passes(id);
    }
    return Experience(state());
  }

  void mixed_night() {
    settings.max_attempts = 1;
    settings.jobs = 4;
    start({task("good"), task("bad"), task("behind").after({"bad", "good"}), task("asks")});
    auto question = read_question({.title = "Which store?", .options = "A:SQLite;B:files", .pick = "A"});
    question.task = attempt("asks").task;
    feed(Asked{question});
    agent_says("asks", "I have asked.");
    pay_for("good", 5min, 2);
    gate_passes("good");
    pay_for("bad", 1min, 1);
    gate_fails("bad", "expected 3, got 4");
    while (state().is_active()) gate_passes("_integration");
  }

  std::string save(const State& shown, bool is_live = false) {
    const auto file = folder / (is_live ? "live.html" : "page.html");
    // Its buttons are drawn, but it has no daemon to ask.
    write_file(file, replace_all(page_html({shown, now, is_live}, "nonce"), "data-live=", "data-was="));
    return "file://" + file.string();
  }

  Scratch folder;
};

TEST_F(Morning, ThePagePutsNeedsFirstAndGivesTheVerdictItsScope) {
  mixed_night();
  const auto background = "getComputedStyle(document.body).backgroundColor";
  const auto page = browse(save(state()), {{"value", "document.querySelector('#needs').textContent"},
                                           {"value", "document.querySelectorAll('#times i').length"},
                                           {"value", background},
                                           {"scheme", "dark"},
                                           {"value", background},
                                           {"press", "Tab"},
                                           {"press", "Enter"},
                                           {"see", "#task-3[open] summary:focus"},
                                           {"width", 360}});
  expect_unharmed(page);
  EXPECT_THAT(page["headings"].get<Strings>(),
              ElementsAre("Needs you", "Next", "Verdict", "Timeline", "Dependencies", "Cost per task", "Tasks"));
  const auto& values = page["values"];
  EXPECT_THAT(values[0].get<std::string>(),
              AllOf(HasSubstr("Which store?"), HasSubstr("The bad"), Not(HasSubstr("The good"))));
  EXPECT_EQ(values[1], state().attempts.size());
  EXPECT_NE(values[2], values[3]);
  EXPECT_THAT(text_at(page, "text"), AllOf(HasSubstr("green for 1 of 4 tasks"), HasSubstr("expected 3, got 4"),
                                           HasSubstr("Does not coverbad (failed), behind (blocked), asks (deferred)")));
}

TEST_F(Morning, HostileTextInEveryFieldStaysText) {
  mixed_night();
  auto shown = state();
  shown.tasks[0].remarks.emplace_back();
  shown.tasks[0].findings.emplace_back();
  shown.journal.emplace_back();
  shown.session.integration.coverage.excluded.emplace_back();
  shown.charter.prompts.clear();
  poison(shown.charter);
  poison(shown.session);
  for (auto& each : shown.tasks) {
    const bool had_blockers = !each.spec.blocked_by.empty();
    poison(static_cast<Progress&>(each));
    poison(each.spec);
    if (!had_blockers) each.spec.blocked_by.clear();
  }
  shown.tasks[1].work.inspection.forbidden.clear();
  for (auto& [id, run] : shown.attempts) poison(run);
  for (auto& each : shown.decisions) poison(each);
  for (auto& each : shown.journal) poison(each);
  for (const bool is_live : {false, true}) {
    const auto page = browse(save(shown, is_live), {{"unguarded"}, {"width", 360}});
    expect_unharmed(page);
    EXPECT_THAT(text_at(page, "text"), HasSubstr("Which store?\"'><img src="));
  }
}

TEST_F(Morning, FiveHundredTasksShareCardsAndCanBeFiltered) {
  std::vector<Spec> specs;
  specs.reserve(500);
  for (int number = 0; number < 500; ++number)
    specs.push_back(task(cat('t', number)).after(number == 0 ? Strings{} : Strings{cat('t', number / 2)}));
  settings.max_attempts = 1;
  start(specs);
  agent_says("t0", "No.");
  const auto count = "document.querySelectorAll('.task:not([hidden])').length";
  const auto page = browse(save(state()), {{"value", "document.querySelectorAll('#needs .card').length"},
                                           {"click", "text=See all 499"},
                                           {"value", count},
                                           {"fill", "#filter", "t49"},
                                           {"value", count},
                                           {"width", 360}});
  expect_unharmed(page);
  EXPECT_EQ(page["values"], Json({2, 499, 11}));
}

TEST_F(Morning, ThePanelShowsStageTimeCostAndWhyTheRestWait) {
  settings.jobs = 1;
  start({task("a"), task("b").after({"a"}), task("c").after({"b"})});
  pay_for("a", 1min, 2);
  gate_passes("a");
  pass(90s);
  feed(PauseSet{true});
  const auto action = latest_action("$ claude\n> Bash: make \x1b[31mtest\n  12 passed\n\n", StageKind::agent);
  const auto view = panel_view(state(), {{attempt("b").id, {action, {.cost_usd = 0.25}}}}, now);
  const auto line = [&](std::size_t index) {
    const auto& row = view["rows"][index];
    return join({text_at(row, "stage"), text_at(row, "elapsed"), text_at(row, "cost"), text_at(row, "detail")}, "|");
  };
  EXPECT_EQ(line(1), "implement|1m 30s|$0.25|Bash: make test");
  EXPECT_EQ(line(2), "pending|||it needs b");
  EXPECT_THAT(text_at(view, "budget"), AllOf(StartsWith("7h 57m left"), HasSubstr("$2.00")));
  EXPECT_THAT(view["alerts"].get<Strings>(), ElementsAre(StartsWith("Paused")));
}

TEST_F(Morning, TheFirstAttemptRateCountsOnlyTasksThatWereWorkedToAnEnd) {
  mixed_night();
  const std::vector sessions{Summary(state(), now + 1h)};
  EXPECT_EQ(history_json(sessions)["sessions"][0]["firstAttemptRate"], 0.5);
  EXPECT_THAT(history_text(sessions), ContainsRegex("night +completed +1 of 4 +50% +\\$3.00 +6m"));
}

TEST_F(Morning, TheForecastFollowsSlotsAndBlockersAndNamesWhatWillNotFit) {
  const auto earlier = steady_night();
  settings.jobs = 2;
  settings.max_cost = 2.5;
  budget = 30min;
  open({task("alone"), task("x"), task("y").after({"x"}), task("done").after({"y"}).ticked(),
        task("z").after({"done"})});
  const auto forecast = forecast_for(state(), {earlier});
  ASSERT_TRUE(forecast);
  EXPECT_EQ(forecast->time, 36min);
  EXPECT_DOUBLE_EQ(forecast->cost_usd, 4);
  EXPECT_THAT(forecast->beyond,
              UnorderedElementsAre(Pair("$2.50", ElementsAre("y", "z")), Pair(StartsWith("30m"), ElementsAre("z"))));
}

TEST_F(Morning, TheForecastVouchesForNoCapThatItHasNoFiguresFor) {
  auto earlier = steady_night();
  settings.max_cost = 5;
  settings.max_tokens = 5000;
  open({task("x")});
  EXPECT_THAT(forecast_text(forecast_for(state(), {earlier})), HasSubstr("it fits the budget"));
  for (auto& effort : earlier.tasks) effort = {effort.agents, effort.gates};
  EXPECT_THAT(forecast_text(forecast_for(state(), {earlier})),
              EndsWith("the time fits.\n  No figures to judge by: MAX_COST, MAX_TOKENS\n"));
}

TEST_F(Morning, SlicesCountTowardsTheirParent) {
  settings.pipeline = "autocomplete";
  settings.jobs = 1;
  start({task("goal")});
  for (const auto* words : {"The spec.", "Decision coverage: CLEAR", "Tempered."}) agent_says("goal", words);
  for (const auto* id : {"a", "b"}) feed(SliceProposed{index_of("goal"), {.id = id, .title = id, .brief = id}});
  for (const auto* words : {"Sliced.", "<review>OK</review>"}) agent_says("goal", words);
  for (const auto* id : {"a", "b"}) {
    pay_for(id, 10min, 1);
    gate_passes(id);
  }
  gate_passes("goal");
  for (const auto* words : {"Nothing to polish.", "<review>OK</review>"}) agent_says("goal", words);

  const Experience learnt(state());
  ASSERT_EQ(learnt.tasks.size(), 1);
  EXPECT_EQ(learnt.tasks[0].agents, 20min);
  EXPECT_DOUBLE_EQ(learnt.tasks[0].cost_usd, 2);
  const auto rate = [&](const State& shown) { return history_text(std::vector{Summary(shown, now)}); };
  EXPECT_THAT(rate(state()), HasSubstr("1 of 1 task delivered at the first attempt"));
  EXPECT_THAT(rate(state()), ContainsRegex("night +[a-z]+ +1 of 1 "));
  auto retried = state();
  retried.tasks[index_of("b")].attempts = 2;
  EXPECT_THAT(rate(retried), HasSubstr("0 of 1 task delivered at the first attempt"));
}

TEST_F(Morning, TheForecastSaysWhenItHasNothingOrNothingAlikeToGoBy) {
  auto other = steady_night();
  const auto own = other;
  other.project = "/elsewhere";
  other.manner = "another model";
  for (auto& effort : other.tasks) effort.cost_usd = 100;
  open({task("x")});
  EXPECT_THAT(forecast_text(forecast_for(state(), {})), HasSubstr("No forecast"));
  EXPECT_THAT(forecast_text(forecast_for(state(), {other})),
              AllOf(HasSubstr("of other projects"), HasSubstr("another agent")));
  EXPECT_DOUBLE_EQ(forecast_for(state(), {other, own})->cost_usd, 1);
}

}  // namespace
}  // namespace afk
