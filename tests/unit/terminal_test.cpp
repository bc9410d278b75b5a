#include "client/arguments.hpp"
#include "client/columns.hpp"
#include "client/help.hpp"
#include "client/panel.hpp"
#include "common/process.hpp"
#include "support/browser.hpp"
#include "support/scratch.hpp"

namespace afk {
namespace {

TEST(Columns, CountWideAndCombiningCharactersAndNeverCutOne) {
  EXPECT_EQ(columns_of("日本e\u0301"), 5);
  EXPECT_EQ(clip("日本語です", 6), "日本…");
  EXPECT_EQ(align_left("日本語", 4), "日… ");
  EXPECT_EQ(clip("a\x1b[2Jb\n\xff\xE2\x80\xAE", 10), "ab ??");
}

TEST(Panel, FitsEveryCanvasAndLetsNoControlThrough) {
  const auto text = "日本語 🎉 \x9b\xC2\x9b\r\n\t" + hostile_text;
  Json view{{"budget", text}, {"progress", text}, {"alerts", {text}}, {"total", 6}, {"metered", true}};
  for (const auto* tone : {"good", "doubt", "bad", "busy", "held", "idle"}) {
    view["bar"].push_back({{"tone", tone}, {"count", 1}});
    auto& row = view["rows"].emplace_back(Json{{"tone", tone}});
    for (const auto* key : {"id", "title", "stage", "detail", "elapsed", "cost"}) row[key] = text;
  }
  for (std::size_t columns = 1; columns < 140; ++columns) {
    const Canvas canvas{columns, columns % 23};
    const auto lines = draw_panel(view, canvas);
    EXPECT_LE(lines.size(), canvas.rows);
    for (const auto& line : lines) {
      EXPECT_LT(columns_of(line), columns) << line;
      EXPECT_EQ(line, replace_all(printable(line), "\n", ""));
    }
  }
}

TEST(Panel, KeepsWhatIsRunningWhenNotAllFit) {
  Json view{{"total", 40}};
  for (int number = 0; number < 40; ++number)
    view["rows"].push_back(
        {{"id", cat('t', number)}, {"tone", number == 33 ? "busy" : "good"}, {"rank", number == 33 ? 0 : 5}});
  EXPECT_THAT(draw_panel(view, {80, 10}), AllOf(Contains(HasSubstr("t33")), Contains(HasSubstr("and 35 more"))));
}

TEST(Help, EveryCommandHasExamplesThatItsOwnParserAccepts) {
  for (const auto& method : methods()) {
    ASSERT_THAT(std::string(method.examples), HasSubstr(cat("afkctl ", method.name)));
    for (const auto example : lines_of(method.examples)) {
      if (!example.starts_with("afkctl ") || example.contains('<')) continue;
      auto words = split(run({.argv = {"/bin/sh", "-c", cat("printf '%s\\n' ", example)}}).out, "\n");
      words.erase(words.begin(), words.begin() + 2);
      EXPECT_EQ(refusal_of([&] { parse_arguments(method, words); }), "it was accepted") << example;
    }
  }
}

}  // namespace
}  // namespace afk
