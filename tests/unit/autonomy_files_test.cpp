// The sentinel, pipeline files and a watch's hours.

#include "common/process.hpp"
#include "intake/hours.hpp"
#include "intake/pipeline_file.hpp"
#include "intake/sentinel.hpp"
#include "support/scratch.hpp"

namespace afk {
namespace {

Variables sentinel(const std::string& bytes) {
  Strings notices;
  return read_sentinel(bytes, notices);
}

TEST(Sentinel, ReadsTheSameHoweverItWasSaved) {
  const Variables meant{{"ALLOW_GATES", "advisory"}, {"MAX_COST", "2.5"}};
  for (const auto* bytes : {"allow_gates: [advisory]\nmax_cost_usd: 2.5\nmax_slices: 0\nexpires_at: 2020-01-01",
                            "\xEF\xBB\xBF# mine\r\nallow_gates:\r\n  - advisory\r\nMAX_COST_USD: \"2.5\"\r\n",
                            "{allow_gates: advisory, max_cost_usd: 2.5}"}) {
    EXPECT_EQ(sentinel(bytes), meant) << bytes;
  }
  EXPECT_THAT(sentinel(""), IsEmpty());
}

TEST(Sentinel, AMistakeIsRefusedWithItsLine) {
  for (const auto* line :
       {"max_cost_us: 5", "max_tokens: lots", "allow_gates: [everything]", "notify: y", "max_parallel: [1]"})
    EXPECT_THAT(refusal_of([&] { sentinel(cat("notify: x\n", line)); }), StartsWith(".devrites/AFK:2: ")) << line;
}

TEST(Sentinel, ACapInASecondDocumentIsNotPassedOver) {
  EXPECT_THAT(refusal_of([] { sentinel("notify: x\n---\nmax_cost_usd: 5\n"); }), HasSubstr("---"));
  EXPECT_THAT(sentinel("---\nnotify: x\n---\n"), SizeIs(1));
}

TEST(Sentinel, ParallelChangesOneFieldAlone) {
  EXPECT_EQ(with_max_parallel("# max_parallel: 10\nmax_parallel: 1 # x\n", 5),
            "# max_parallel: 10\nmax_parallel: 5 # x\n");
  EXPECT_EQ(with_max_parallel("# max_parallel: 10\r\nnotify: x", 5),
            "# max_parallel: 10\r\nnotify: x\r\nmax_parallel: 5\r\n");
  EXPECT_EQ(with_max_parallel("", 5), "max_parallel: 5\n");
}

TEST(PipelineFile, AStageNamesItsAgentModelPromptLimitAndOwner) {
  const auto stage = read_pipeline("mine", "", R"(stages:
    - {name: implement, prompt: implement}
    - {name: gate, kind: gate}
    - {name: prüfen, produces: verdict, claim: OK, agent: Codex, model: m, prompt: audit, timeout: 5m, findings: implement})",
                                   {"codex"})
                         .stages.back();
  EXPECT_EQ(cat(stage.name, ' ', stage.agent, ' ', stage.model, ' ', stage.prompt, ' ', stage.findings_go_to),
            "prüfen codex m audit implement");
  EXPECT_EQ(stage.timeout, 5min);
}

TEST(PipelineFile, AMistakeIsRefusedWithItsLine) {
  for (const auto* stage :
       {"{name: gate, kind: gate}", "{name: x, prompt: ../x}", "{name: x, prompt: x, findings: later}",
        "{name: x, prompt: x, agent: nobody}", "{name: x, produces: verdict, prompt: x}", "{name: x, kind: build}"}) {
    const auto text = cat("stages:\n- {name: implement, prompt: implement}\n- {name: gate, kind: gate}\n- ", stage);
    EXPECT_THAT(refusal_of([&] { read_pipeline("mine", "mine.yaml", text); }), StartsWith("mine.yaml:4: ")) << stage;
  }
  EXPECT_THAT(refusal_of([] { read_pipeline("", "", "stages: [{name: a, prompt: a}]"); }), HasSubstr("needs a gate"));
}

TEST(WatchHours, AreReadAsPeopleTypeThem) {
  for (const auto* text : {"22:00-07:00", "22-7", "10pm to 7am", " 22.00 – 7:00 "})
    EXPECT_EQ(read_hours(text).text(), "22:00-07:00") << text;
  for (const auto* text : {"22", "25:00-07:00", "22:60-7", "13pm-7am", ""})
    EXPECT_THAT(refusal_of([&] { read_hours(text); }), HasSubstr("two times of day")) << text;
}

TEST(WatchHours, ANightCrossesMidnightInItsOwnTimeZone) {
  const Time midnight(24h * 20'000);
  const auto night = read_hours("22:00-07:00");
  EXPECT_THAT(night.next_span(midnight + 4h, 2h), FieldsAre(midnight - 4h, midnight + 5h));
  EXPECT_THAT(night.next_span(midnight + 5h, 2h), FieldsAre(midnight + 20h, midnight + 29h));
  EXPECT_THAT(Hours{}.next_span(midnight + 5h, 0h), FieldsAre(midnight, midnight + 24h));
}

TEST(ChildProcess, IsEndedForItsSilence) {
  const auto ended = capture([] { return run({.argv = {"/bin/sleep", "600"}, .idle_limit = 40ms}); });
  ASSERT_FALSE(ended);
  EXPECT_THAT(ended.error().what(), HasSubstr("printed nothing for"));
}

}  // namespace
}  // namespace afk
