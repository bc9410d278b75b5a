#include <random>

#include "common/clock.hpp"
#include "common/redact.hpp"
#include "proto/framing.hpp"
#include "support/scratch.hpp"
#include "worker/excerpt.hpp"

namespace afk {
namespace {

std::string random_text(std::mt19937& random, std::string_view letters, std::size_t length) {
  std::string text;
  while (text.size() < length) text += letters[random() % letters.size()];
  return text;
}

TEST(Durations, AreReadAsPeopleTypeThem) {
  EXPECT_EQ(parse_duration("90s"), 90s);
  EXPECT_EQ(parse_duration("1.5H"), 90min);
  EXPECT_EQ(parse_duration("1h 30 minutes"), 90min);
  EXPECT_EQ(parse_duration("2", 1h), 2h);
  for (const auto* bad : {"", "h", "-1s", "1h30", "1e9s", "2 weeks", "999d"})
    EXPECT_EQ(parse_duration(bad), std::nullopt) << bad;
}

TEST(Until, CountsByTheCalendarOnTheNightWhenClocksChange) {
  setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);  // NOLINT(concurrency-mt-unsafe): one thread
  tzset();                                        // NOLINT(concurrency-mt-unsafe)
  const Time evening = std::chrono::sys_days(std::chrono::year(2027) / 3 / 27) + 22h;
  EXPECT_EQ(read_until("07:00", evening) - evening, 7h);
  EXPECT_EQ(read_until("11:30pm", evening) - evening, 30min);
  EXPECT_EQ(read_until("23:00", evening) - evening, 23h);
}

TEST(Printable, LeavesNoControlWhateverTheBytes) {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    const auto text = printable(random_text(random, "\x1b\x1b[]0;m\a\r\xC2\x9B\\a\n", 24));
    EXPECT_EQ(text.find_first_of("\x1b\a\r"), std::string::npos);
    EXPECT_FALSE(text.contains("\xC2\x9B"));
  }
  EXPECT_EQ(printable("\x1b[31mcafé\x1b[0m\r\n"), "café\n");
}

TEST(Redactor, FindsASecretWhereverTheStreamIsCut) {
  const std::string text = "key=dummy-secret, again dummy-secret, not dummy-sec";
  for (std::size_t cut = 0; cut < text.size(); ++cut) {
    Redactor redactor;
    redactor.add_from({{"API_TOKEN", "dummy-secret"}, {"GREETING", "again dummy"}});
    auto out = redactor.feed(text.substr(0, cut));
    out += redactor.feed(text.substr(cut));
    EXPECT_EQ(out + redactor.flush(), "key=[redacted], again [redacted], not dummy-sec");
  }
}

TEST(LineBuffer, GivesTheSameLinesForAnyChunksAndDropsOnlyLongOnes) {
  std::mt19937 random(2);
  for (int round = 0; round < 500; ++round) {
    const auto text = random_text(random, "abcd\n", 200) + '\n';
    auto expected = lines_of(text);
    std::erase_if(expected, [](std::string_view line) { return line.size() > 8; });
    LineBuffer buffer(8);
    Strings lines;
    for (std::size_t at = 0, size = 0; at < text.size(); at += size) {
      buffer.feed(std::string_view(text).substr(at, size = 1 + random() % 20));
      while (auto line = buffer.next()) lines.push_back(*line);
    }
    EXPECT_THAT(lines, ElementsAreArray(expected));
  }
}

TEST(RelevantLines, KeepAnEarlyErrorAndTheEndOfLongOutput) {
  std::string output;
  for (int line = 0; line < 5000; ++line)
    output += line == 700 ? "src/a.c:3: error: no such name\n" : cat("ok ", line, '\n');
  EXPECT_THAT(relevant_lines(output),
              AllOf(HasSubstr("error: no such name\nok 701"), EndsWith("ok 4999\n"), SizeIs(Lt(1000))));
}

TEST(RemoveTree, TakesReadOnlyFoldersAndFollowsNoLink) {
  const Scratch scratch;
  write_file(scratch / "kept/file", "");
  write_file(scratch / "tree/locked/file", "");
  fs::create_directory_symlink(scratch / "kept", scratch / "tree/link");
  fs::permissions(scratch / "tree/locked", fs::perms::none);
  remove_tree(scratch / "tree");
  EXPECT_FALSE(fs::exists(scratch / "tree"));
  EXPECT_TRUE(fs::exists(scratch / "kept/file"));
}

}  // namespace
}  // namespace afk
