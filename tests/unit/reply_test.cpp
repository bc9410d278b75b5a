#include "intake/reply.hpp"

#include "intake/question.hpp"
#include "intake/user_settings.hpp"
#include "support/scratch.hpp"

namespace afk {
namespace {

Decision question(const std::string& options = "A:drop the table;B:keep") {
  auto decision = read_question({.options = options, .pick = "A"});
  decision.id = "q7kd2mx";
  return decision;
}

TEST(Replies, AClearOneIsUnderstoodHoweverItIsTyped) {
  for (const auto* text : {"A", "a", " A. ", "option a", "Go with A, thanks", "A: drop the table", "Drop the table!",
                           "q7kd2mx A", "А", "ok A 👍", "A because it is unused"}) {
    EXPECT_EQ(read_reply(text, question()), "A") << text;
  }
  EXPECT_EQ(read_reply("let's do b", question()), "B");
  EXPECT_EQ(read_reply("Proceed please", question()), "PROCEED");
  EXPECT_EQ(read_reply("defer it", question()), "DEFER");
  EXPECT_EQ(read_reply("yes", question("yes|no")), "A");
  EXPECT_EQ(read_reply("c++", question("C++;Rust;Go")), "A");
  EXPECT_EQ(read_reply("5", question("3;5")), "B");
  EXPECT_EQ(read_reply("удалить", question("Удалить;Оставить")), "A");
  EXPECT_EQ(read_reply("proceed with B", question()), "B");
}

TEST(Replies, AnythingElseAnswersNothing) {
  for (const auto* text : {"",
                           "do not stop",
                           "don't stop",
                           "a moment",
                           "just a sec",
                           "not A",
                           "A or B",
                           "A?",
                           "C",
                           "yes",
                           "ok",
                           "A, but only on staging",
                           "B: drop the table",
                           "A 👎",
                           "stop A",
                           "не A",
                           "wait",
                           "I need a table",
                           "never proceed",
                           "A because... no wait, B",
                           "A❓",
                           "just a"}) {
    EXPECT_EQ(read_reply(text, question()), "") << text;
  }
  EXPECT_EQ(read_reply("-10%", question("+10%;leave")), "");
  EXPECT_EQ(read_reply("B yes", question("yes;no")), "");
  EXPECT_EQ(read_reply("proceed", read_question({.options = "x;y"})), "");
}

TEST(PhoneCommands, OnlyABareStopStops) {
  for (const auto* text :
       {"STOP", "stop!", "Please stop now", "/stop", "/stop@afk_bot", "стоп", "stop everything", "stop the session"}) {
    EXPECT_EQ(read_phone_command(text).value_or(PhoneCommand{}).name, "stop") << text;
  }
  for (const auto* text : {"do not stop", "stop?", "stop at the next task", "nonstop", "when will you stop", ""})
    EXPECT_FALSE(read_phone_command(text)) << text;
}

TEST(Questions, AnOptionMayHoldTheSeparator) {
  const auto options = question("a: run x; then y | z | B) wait;").options;
  EXPECT_THAT(options, ElementsAre(Field(&Option::text, "run x; then y | z"), Field(&Option::letter, "B")));
  EXPECT_THAT(read_question({.options = "x;y", .details = "B|p||o"}).options[1].details, ElementsAre("p", "", "o"));
}

TEST(Questions, AreRefusedWithTheCause) {
  EXPECT_THAT(refusal_of([] { question("1;2;3;4;5;6"); }), HasSubstr("more than five"));
  EXPECT_THAT(refusal_of([] { question("A:x;A:y"); }), HasSubstr("a letter of its own"));
  EXPECT_THAT(refusal_of([] { question("A:;B:y"); }), HasSubstr("A has no text"));
  EXPECT_THAT(refusal_of([] { read_question({.options = "x;y", .pick = "C"}); }), HasSubstr("--mypick names \"C\""));
  EXPECT_THAT(refusal_of([] { read_question({.options = "x", .confidence = "120"}); }), HasSubstr("0 to 100"));
}

TEST(UserSettings, AreReadAsPeopleWriteThem) {
  Strings notices;
  const auto settings = read_user_settings(
      "f",
      "\xEF\xBB\xBF{ // ours\r\n"
      R"("telegram": {"botToken": " 1:x ", "chatId": -100123, "allowedUserIds": ["5", 6], "apiBse": ""}})",
      notices);
  EXPECT_EQ(settings.telegram.token, "1:x");
  EXPECT_EQ(settings.telegram.chat, "-100123");
  EXPECT_THAT(settings.telegram.allowed_users, ElementsAre("5", "6"));
  EXPECT_THAT(notices, ElementsAre(HasSubstr("Did you mean apiBase?")));
  EXPECT_THAT(refusal_of([&] { read_user_settings("f", R"({"telegram": {"allowedUsrIds": [5]}})", notices); }),
              HasSubstr("allowedUserIds"));
  EXPECT_THAT(refusal_of([&] { read_user_settings("f", R"({"telegram": {"botToken": "1:x/../y"}})", notices); }),
              HasSubstr("not a bot's token"));
}

}  // namespace
}  // namespace afk
