#include <list>

#include "support/phone.hpp"

namespace afk {
namespace {

class Telegram : public PhoneWorld {
 protected:
  void begin() {
    connect();
    ASSERT_EQ(ctl({"start", "1"}).status, 0);
  }

  void connect_over_tls(const std::string& name) {
    sh(cat("cd .. && openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test ",
           "-addext subjectAltName=", name, " -out cert.pem -keyout key.pem"));
    connect("mock-telegram.mjs", {root / "cert.pem", root / "key.pem"});
  }

  /// Updates are handled in order, so the answer to this one shows that all before it have been.
  void await_hearing(const Json& changes = Json::object()) const {
    const auto before = calls("sendMessage").size();
    say("/status", changes);
    await("the status", [&] {
      return calls("sendMessage").size() > before &&
             text_at(calls("sendMessage").back()["params"], "text").contains(" left");
    });
  }
};

TEST_F(Telegram, AQuestionIsShortPlainTextWithButtonsAndATapAnswersIt) {
  begin();
  const auto id = asked({"--title", "Drop *the*\n<b>table</b>", "--details",
                         "A|less to keep|no way back|smaller backups|lost rows;B|safe"});
  const auto sent = await_message("Drop *the* <b>table</b>")["params"];
  EXPECT_FALSE(sent.contains("parse_mode"));
  EXPECT_THAT(text_at(sent, "text"), HasSubstr("A: drop\nB: keep\nMy pick: B (60% sure)"));
  EXPECT_THAT(ctl({"tick"}).out, EndsWith("openAsks=1\n"));

  tap("Details");
  EXPECT_THAT(text_at(await_message("Risks: lost rows")["params"], "text"), HasSubstr("still open"));
  EXPECT_EQ(check(id)["status"], "pending");
  tap("A:");
  tap("B:");
  await("three acknowledgements", [&] { return calls("answerCallbackQuery").size() == 3; });
  EXPECT_EQ(check(id)["verb"], "A");
  EXPECT_THAT(ctl({"tick"}).out, EndsWith(cat("openAsks=0\nanswered: ", id, " = A (button)\n")));
  EXPECT_THAT(ctl({"tick"}).out, EndsWith("openAsks=0\n"));
}

TEST_F(Telegram, OnlyAClearReplyCounts) {
  begin();
  const auto id = asked();
  say("do not stop");
  await_message("not a clear answer");
  EXPECT_EQ(check(id)["status"], "unrecognized");
  EXPECT_EQ(check(id)["raw"], "do not stop");
  say("b, please");
  EXPECT_EQ(check(id, "60")["verb"], "B");
}

TEST_F(Telegram, WithTwoQuestionsOpenAReplyMustSayWhich) {
  begin();
  const auto first = asked();
  const auto second = asked();
  say("A");
  await_message("To say which question");
  say("A", {{"reply_to_message", {{"message_id", check(first)["messageId"]}}}});
  EXPECT_EQ(check(first, "60")["verb"], "A");
  say("B", {{"reply_to_message", {{"message_id", check(first)["messageId"]}}}});
  await_message("already decided");
  EXPECT_EQ(check(second)["status"], "pending");
}

TEST_F(Telegram, OnlyItsOwnerIsHeardAndNothingFromBeforeTheSession) {
  user_settings["telegram"]["allowedUserIds"] = {owner};
  begin();
  const auto id = asked();
  say("STOP", {{"chat", {{"id", 7}}}});
  say("STOP", {{"from", {{"id", 7}}}});
  say("STOP", {{"sender_chat", {{"id", owner}}}});
  say("STOP", {{"date", 1'600'000'000}});
  tap("A:", 7);
  await_hearing();
  EXPECT_EQ(check(id)["status"], "pending");
  EXPECT_THAT(calls("sendMessage"), SizeIs(2));
}

TEST_F(Telegram, TheCapHoldsUnderARaceAndARefusedQuestionDoesNotCount) {
  begin();
  fail_calls("sendMessage", 1, {{"error_code", 400}, {"description", cat("Bad Request: /bot", token)}});
  const auto refused = ask();
  EXPECT_EQ(refused.status, 45);
  EXPECT_THAT(refused.err, HasSubstr("Bad Request: /bot[token]"));
  await_hearing();
  std::list<Child> askers;
  for (int count = 0; count < 10; ++count)
    askers.emplace_back(ctl_command({"ask", "--title", "t", "--context", "c", "--options", "x|y"}));
  std::multiset<int> codes;
  for (auto& asker : askers) codes.insert(asker.finish().status);
  EXPECT_EQ(codes.count(0), 3);
  EXPECT_EQ(codes.count(2), 7);
  ctl({"stop"});
  await_message("stopped");
  ctl({"shutdown"});
  EXPECT_EQ(sh(cat("grep -rl dummy-bot-token $AFKD_HOME . || true")), "");
}

TEST_F(Telegram, AQuestionOutlastsAnOutageAndACrash) {
  begin();
  fail_calls("sendMessage", 1'000'000);
  const auto queued = ask();
  EXPECT_EQ(queued.status, 45);
  EXPECT_THAT(queued.err, HasSubstr("stays in the outbox"));
  crash_daemon();
  fail_calls("sendMessage", 1, {{"error_code", 429}, {"parameters", {{"retry_after", 1}}}});
  fail_calls("getUpdates", 2, {{"error_code", 502}});
  ctl({"tick"});
  await_message("Drop the old table");
  tap("B:");
  EXPECT_EQ(check(text_at(parse_json(queued.out).value(), "correlationId"), "60")["verb"], "B");
  EXPECT_THAT(calls("sendMessage"), SizeIs(1));
}

TEST_F(Telegram, AnUpdateIsActedOnOnceThoughTheDaemonRestarts) {
  begin();
  say("/extend 1h");
  await_message("1h 59m left");
  crash_daemon();
  ctl({"tick"});
  await_hearing();
  EXPECT_THAT(ctl({"tick"}).out, HasSubstr("remaining=1h 59m"));
}

TEST_F(Telegram, TheOwnerIsToldOnceOfARivalPoller) {
  connect();
  fail_calls("getUpdates", 2,
             {{"error_code", 409}, {"description", "Conflict: terminated by other getUpdates request"}});
  ctl({"start"});
  await_message("Another program is polling");
  await_hearing();
  EXPECT_THAT(calls("sendMessage"), SizeIs(2));
}

TEST_F(Telegram, FollowsAGroupThatBecomesASupergroup) {
  constexpr std::int64_t moved = -1'001'234'567'890;
  begin();
  fail_calls("sendMessage", 1, {{"error_code", 400}, {"parameters", {{"migrate_to_chat_id", moved}}}});
  const auto id = asked();
  EXPECT_EQ(calls("sendMessage").at(0)["params"]["chat_id"], moved);
  ctl({"shutdown"});
  say("A", {{"chat", {{"id", moved}}}});
  EXPECT_EQ(check(id, "60")["verb"], "A");
}

TEST_F(Telegram, OnePollerServesAllProjectsAndABareStopEndsThemAll) {
  begin();
  ctl({"start", "--path", tasks});
  say("/pause repo");
  await_message("Paused");
  EXPECT_THAT(ctl({"tick"}).out, HasSubstr("status=paused"));
  EXPECT_THAT(ctl({"tick", "--path", tasks}).out, HasSubstr("status=active"));
  say("/resume@afk_bot");
  await_message("Resumed");
  EXPECT_THAT(ctl({"tick"}).out, HasSubstr("status=active"));
  say("/extend 1h");
  await_message("Say which session");
  say("Stop!");
  await_message("[repo] Session");
  EXPECT_EQ(ctl({"wait"}).status, 44);
  EXPECT_EQ(ctl({"wait", "--path", tasks}).status, 44);
  EXPECT_THAT(calls("getUpdates", false), IsEmpty());
}

TEST_F(Telegram, StopAlwaysStopsAndOnlyWhenItIsMeantForThisSession) {
  begin();
  const auto id = asked({"--options", "A:proceed;B:stop for lunch"});
  await("the bot's name", [&] { return !calls("getMe").empty(); });
  say("/stop@another_bot");
  say("/stop another-project");
  await_message("Name one of these");
  tap("PROCEED");
  EXPECT_EQ(check(id, "60")["verb"], "PROCEED");
  say("/stop@afk_bot", {{"reply_to_message", {{"message_id", check(asked())["messageId"]}}}});
  EXPECT_EQ(ctl({"wait"}).status, 44);
}

TEST_F(Telegram, AnAnswerSentWhileTheDaemonWasDownBeatsTheDefault) {
  begin();
  const auto id = asked({"--default", "A", "--expires", "2s"});
  const auto expiry = since_boot() + 2s;
  crash_daemon();
  say("B");
  await("the expiry", [&] { return since_boot() > expiry; });
  EXPECT_EQ(check(id, "60")["verb"], "B");
}

TEST_F(Telegram, SpeaksTlsThroughAProxy) {
  connect_over_tls("DNS:telegram.test");
  user_settings["telegram"]["apiBase"] = "https://telegram.test";
  save_user_settings();
  env["SSL_CERT_FILE"] = root / "cert.pem";
  env["HTTPS_PROXY"] = replace_all(proxy, "://", "://me:p%40ss@");
  ctl({"start"});
  const auto id = asked();
  tap("A:");
  EXPECT_EQ(check(id, "60")["verb"], "A");
  EXPECT_EQ(calls("CONNECT").at(0)["params"],
            Json({{"to", "telegram.test:443"}, {"authorization", "Basic bWU6cEBzcw=="}}));
}

TEST_F(Telegram, TrustsNoCertificateOfAnotherSignerOrName) {
  connect_over_tls("DNS:another.test");
  EXPECT_THAT(ctl({"telegram", "setup"}).err, HasSubstr("not trusted: self-signed"));
  env["SSL_CERT_FILE"] = root / "cert.pem";
  EXPECT_THAT(ctl({"telegram", "setup"}).err, HasSubstr("not trusted: IP address mismatch"));
  EXPECT_THAT(calls("getMe"), IsEmpty());
}

TEST_F(Telegram, SetupTakesTheChatThatSendsItsCode) {
  user_settings = {{"telegram", Json::object()}, {"other", "kept"}};
  connect();
  Child setup(ctl_command({"telegram", "setup"}, cat(token, '\n')));
  const auto link = setup.announcement();
  say("/start", {{"chat", {{"id", 7}}}});
  say("/start " + link.substr(link.find("start=") + 6, 8));
  EXPECT_EQ(setup.finish().status, 0);
  EXPECT_EQ(await_message("afkd can reach you")["params"]["chat_id"], owner);
  EXPECT_EQ(parse_json(read_file(home / ".config/afkd/config.json")).value()["other"], "kept");
  ctl({"start"});
  EXPECT_EQ(ask().status, 0);
}

TEST_F(Telegram, WorksWithAnIndependentImplementation) {
  connect("independent-telegram.mjs", {token, std::to_string(owner)});
  ctl({"start"});
  const auto tapped = asked();
  await_message("Drop the old table");
  tap("A:");
  EXPECT_EQ(check(tapped, "60")["verb"], "A");
  const auto typed = asked();
  say("keep");
  EXPECT_EQ(check(typed, "60")["verb"], "B");
  say("STOP");
  EXPECT_EQ(ctl({"wait"}).status, 44);
}

}  // namespace
}  // namespace afk
