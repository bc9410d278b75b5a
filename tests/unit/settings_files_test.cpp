#include "intake/settings.hpp"
#include "intake/user_settings.hpp"
#include "model/state.hpp"
#include "support/scratch.hpp"

namespace afk {
namespace {

TEST(ProjectSettings, WhatTheShellWouldMisreadWithoutAWordIsRefused) {
  for (const auto& slip : Variables{{"MAX_COST=$25", "Write MAX_COST=25"},
                                    {"export MAX_COST=\"$2.50\" # a night", "Write MAX_COST=2.50"},
                                    {"MAX_COST=\\\n$25", "Write MAX_COST=25"},
                                    {"VERIFY_CMD=make\\\n test", "needs quotes"},
                                    {"VERIFY_CMD='make' \\\n  && ctest", "after its closing quote"},
                                    {"set MAX_COST=5", "nothing before it"},
                                    {"export JOBS 2", "write JOBS=value"},
                                    {"PASS_ENV=(A B)", "Put it in quotes"},
                                    {"VERIFY_CMD=`make test`", "Write VERIFY_CMD='make test'"},
                                    {"VERIFY_CMD=make; make test", "VERIFY_CMD='make; make test'"},
                                    {"VERIFY_CMD=make&&ctest", "VERIFY_CMD='make&&ctest'"},
                                    {"VERIFY_CMD='npm ci' && npm test", "after its closing quote"}}) {
    EXPECT_THAT(refusal_of([&] { check_settings_text("f", "\n" + slip.first); }),
                AllOf(StartsWith("f:2: "), HasSubstr(slip.second)));
  }
  for (const auto* shell :
       {"MAX_COST='$25'", "VERIFY_CMD=make; JOBS=2", "VERIFY_CMD=make; export VERIFY_CMD", "VERIFY_CMD='a'\\''b c'",
        "VERIFY_CMD='a && b'  # both", "SETUP_CMD='(cd a && b)'", "export JOBS MODEL", "JOBS=`nproc`", "set -e"}) {
    EXPECT_EQ(refusal_of([&] { check_settings_text("f", shell); }), "it was accepted") << shell;
  }
}

TEST(ProjectSettings, NoCommandIsLostAfterASemicolon) {
  for (const auto* line : {"VERIFY_CMD='sh lint.sh' ; sh check.sh", "VERIFY_CMD='a';./b", "VERIFY_CMD='a'; CI=1 b",
                           "VERIFY_CMD=\"$PY a\"; b", "VERIFY_CMD='a\nb'; c", "VERIFY_CMD='a'; b; export VERIFY_CMD",
                           "VERIFY_CMD='if a; then b; fi' && c", "SETUP_CMD='a' & b"}) {
    EXPECT_THAT(refusal_of([&] { check_settings_text("f", line); }), HasSubstr("after its closing quote")) << line;
  }
  EXPECT_THAT(refusal_of([] { check_settings_text("f", "VERIFY_CMD=a ; b"); }), HasSubstr("VERIFY_CMD='a ; b'"));
  for (const auto* line :
       {"A=1; B=2", "JOBS=2 ; MODEL=a", "VERIFY_CMD='x'; export VERIFY_CMD", "VERIFY_CMD='x'; SETUP_CMD='a b'",
        "VERIFY_CMD='x';", "VERIFY_CMD='x' ;;", "VERIFY_CMD='x'; }", "VERIFY_CMD='x'; fi", "VERIFY_CMD='x'; # a b",
        "VERIFY_CMD='x'; JOBS=$(nproc --all)", "VERIFY_CMD='x'; JOBS=2; set +a"}) {
    EXPECT_EQ(refusal_of([&] { check_settings_text("f", line); }), "it was accepted") << line;
  }
}

TEST(ProjectSettings, QuotedLinesAreNotTakenForSettings) {
  for (const auto* text :
       {"VERIFY_CMD='true &&\n  JOBS=4 make test &&\n  TIMEOUT=60 ./wait.sh\n'\n", "C=\"a\nJOBS=4 make\n\"\n",
        "# it's so\nC='\nJOBS=4 make' # isn't it\n", "read -r -d '' VERIFY_CMD <<'END'\nJOBS=4 make # it's\nEND\n",
        "VERIFY_CMD=\"$(cat <<-END\n\tJOBS=4 make\n\tEND\n)\"\n"}) {
    EXPECT_EQ(refusal_of([&] { check_settings_text("f", text); }), "it was accepted") << text;
    EXPECT_THAT(refusal_of([&] { check_settings_text("f", cat(text, "JOBS = 4\n")); }),
                StartsWith(cat("f:", lines_of(trim(text)).size() + 1, ": the file is shell")))
        << text;
  }
}

TEST(ProjectSettings, ACommandsOwnVariablesAreNotFilledInTooSoon) {
  for (const auto* line : {R"(VERIFY_CMD="make; exit $?")", R"(VERIFY_CMD="make; rc=\$?; tidy; exit $rc")",
                           "VERIFY_CMD=\"for f in *.t; do\n  prove ${f}\ndone\"", R"(SETUP_CMD="createdb t_$AFK_TASK")",
                           R"(: "${VERIFY_CMD:=sh check.sh; exit $?}")", R"(VERIFY_CMD+="; exit $?")",
                           R"(true && export "VERIFY_CMD=a; exit $?")", R"(VERIFY_CMD='make; '"exit $?")",
                           R"(VERIFY_CMD="${VERIFY_CMD:-"sh -c 'a; exit $?'"}")", R"(NOTIFY_CMD="echo [$AFK_MESSAGE]")",
                           R"(NOTIFY_CMD="echo ${AFK_SESSION}")", R"(VERIFY_CMD="make & wait $!")",
                           R"sh(VERIFY_CMD="make; exit $(($? != 0))")sh", R"(NOTIFY_CMD="echo $AFK_PROJECT")"}) {
    EXPECT_THAT(refusal_of([&] { check_settings_text("f", cat("JOBS=2\n", line)); }),
                StartsWith("f:2: in double quotes"))
        << line;
  }
  for (const auto* line : {R"(VERIFY_CMD='make; exit $?')", R"(VERIFY_CMD="make; exit \$?")",
                           R"(VERIFY_CMD="${VERIFY_CMD:-$HOME/gate}")", R"(VERIFY_CMD="export PATH=bin:$PATH; make")",
                           R"(VERIFY_CMD="CC=$CC make && CC=$CC make test")", "VERIFY_CMD=\"make \\\n  && ctest\""}) {
    EXPECT_EQ(refusal_of([&] { check_settings_text("f", line); }), "it was accepted") << line;
  }
}

TEST(ProjectSettings, AGatesSubstitutionIsNotMadeTooSoon) {
  for (const auto* line :
       {R"sh(VERIFY_CMD="test -z \"$(gofmt -l .)\"")sh", R"(ADVISORY_CMD="test -z '`gofmt -l .`'")",
        R"sh(: "${INTEGRATION_VERIFY_CMD:=prove $(ls t)}")sh", R"sh(VERIFY_CMD="make -j$(nproc; ls)")sh"}) {
    EXPECT_THAT(refusal_of([&] { check_settings_text("f", cat("JOBS=2\n", line)); }),
                AllOf(StartsWith("f:2: "), EndsWith("Use single quotes.")))
        << line;
  }
  for (const auto* line :
       {R"sh(VERIFY_CMD='test -z "$(gofmt -l .)"' # not "$(a)")sh", R"sh(VERIFY_CMD="test -z \"\$(gofmt -l .)\"")sh",
        R"sh(VERIFY_CMD="make -j$(nproc 2>/dev/null || sysctl -n hw.ncpu) -l`nproc` N=$(($(nproc) * 2))")sh",
        R"sh(# VERIFY_CMD="a $(b)")sh", R"sh(: ${VERIFY_CMD:='a $(b); exit $?'}; day=$(date))sh",
        R"sh(VERIFY_CMD=${VERIFY_CMD:-'a $(b)'})sh", R"sh(SETUP_CMD="cp $(pwd)/.env .")sh",
        "VERIFY_CMD=$(cat <<'END'\na $(b); exit $?\nEND\n)"}) {
    EXPECT_EQ(refusal_of([&] { check_settings_text("f", line); }), "it was accepted") << line;
  }
}

TEST(ProjectSettings, AValueMeansOneThingOrIsRefused) {
  const auto settings = read_settings(
      {{"AGENT", "Codex"}, {"EFFORT", "HIGH"}, {"MODEL", "Opus[1m]"}, {"MAX_COST", "$2.50"}, {"MAX_TOKENS", "1.5M"}});
  EXPECT_EQ(cat(settings.agent, ' ', settings.effort, ' ', settings.model), "codex high Opus[1m]");
  EXPECT_EQ(settings.max_cost, 2.5);
  EXPECT_EQ(read_settings({{"VERIFY_CMD", "# all\nmake"}}).verify_cmd, "# all\nmake");
  EXPECT_EQ(settings.max_tokens, 1'500'000);
  for (const auto& value : std::vector<Variables>{{{"MODEL", "opus,"}},
                                                  {{"VERIFY_CMD", "make\u00a0test"}},
                                                  {{"MODEL", "opus#best"}},
                                                  {{"VERIFY_CMD", "# sh check.sh"}},
                                                  {{"ADVISORY_CMD", "\n# a\n\n  #b\n"}},
                                                  {{"MAX_COST", "20%"}},
                                                  {{"MAX_COST", "20m"}},
                                                  {{"MAX_COST", "2,50"}},
                                                  {{"MAX_TOKENS", "500.000"}},
                                                  {{"PASS_ENV", "A:B"}}}) {
    EXPECT_THAT(refusal_of([&] { read_settings(value); }), StartsWith(value.begin()->first + " is"));
  }
}

TEST(ProjectSettings, ATasksOwnAgentDoesNotGetTheProjectsModel) {
  const Settings settings{.model = "opus", .effort = "max", .fallback_model = "sonnet"};
  const auto other = agent_for(settings, {.agent = "codex", .effort = "low"}, {});
  EXPECT_EQ(cat(other.name, other.model, other.effort, other.fallback_model), "codexlow");
  EXPECT_EQ(agent_for(settings, {.agent = "claude"}, {}).model, "opus");
}

TEST(UserSettings, AShortenedOrDottedKeyIsPointedOut) {
  Strings notices;
  read_user_settings("f", R"({"telegram.chatId": 5, "telegram": {"token": "1:a"}, "autoStop": {"maxEscalations": 1}})",
                     notices);
  EXPECT_THAT(notices, UnorderedElementsAre(HasSubstr("Put chatId inside"), HasSubstr("Did you mean botToken?"),
                                            HasSubstr("Did you mean maxEscalationsPerSession?")));
}

TEST(UserSettings, ABadValueIsNamedWithItsLineAndNotRepeated) {
  for (const auto* rest :
       {"\"telegram\":\n[\"secret\"]", R"("telegram": {"botToken": "secret x"})", R"("telegram": {"chatId": "secret"})",
        R"("telegram": {"chatId": [5]})", R"("telegram": {"allowedUserIds": [5, "secret"]})",
        R"("telegram": {"apiBase": "secret"})", R"("autoStop": {"maxEscalationsPerSession": -1})", R"("A": 2)",
        R"("b": 'secret')", R"("prices": {"m": {"input": "secret", "output": 1}})", R"("launchers": {"a": 5})"}) {
    Strings notices;
    EXPECT_THAT(refusal_of([&] { read_user_settings("f", cat("{ // ours\r\n\"a\": 1,\r\n", rest, "\n}"), notices); }),
                AllOf(StartsWith("f:3: "), Not(HasSubstr("secret"))));
  }
  Strings notices;
  read_user_settings("f", "{\"telegram\": {\n\"chatId\": null,\n\"botTokn\": \"1:a\"}}", notices);
  EXPECT_THAT(notices, ElementsAre(StartsWith("f:3: \"botTokn\"")));
}

TEST(UserSettings, ALauncherWithANoBreakSpaceIsRefused) {
  Strings notices;
  EXPECT_THAT(refusal_of([&] { read_user_settings("f", "{\"launchers\": {\"a\": \"ssh\u00a0a\"}}", notices); }),
              HasSubstr("no-break spaces"));
}

TEST(UserSettings, KeysAreKnownHoweverTheyAreTyped) {
  Strings notices;
  const auto settings = read_user_settings(
      "f",
      R"({"Telegram": {"bot_token": "1:x", "Chat ID": 7, "allowed-user-ids": 5.0}, "//": 1, "//": 2, "maxEscalationsPerSession": 9,
               "prices": {"GPT-X": {"Input": "$1.25", "output": 10, "cached_input": 0.125}}})",
      notices);
  EXPECT_TRUE(settings.has_telegram());
  EXPECT_THAT(settings.telegram.allowed_users, ElementsAre("5"));
  EXPECT_THAT(settings.prices.at("gpt-x"), FieldsAre(1.25, 0.125, 1.25, 10));
  EXPECT_THAT(notices, ElementsAre(HasSubstr("inside \"autoStop\"")));
}

TEST(UserSettings, WhatCouldLoosenACapOrLetStrangersInIsRefused) {
  for (const auto& slip :
       Variables{{R"({"telegram": {"chatId": 1, "chatID": 2}})", "given twice"},
                 {R"({"allowedUserIds": [5]})", "inside \"telegram\""},
                 {R"({"telegram": {"allowed": [5]}})", "allowedUserIds"},
                 {R"({"prices": {"m": 3}})", "the price of m must give input and output"},
                 {R"({"prices": {"m": {"input": 1}}})", "must give input and output"},
                 {R"({"prices": {"m": {"input": 1, "output": 2, "outptu": 9}}})", "must give input and output"},
                 {R"({"prices": {"m": {"input": "1,25", "output": 2}}})", "input must be dollars"},
                 {R"({"prices": {"m": {"input": 1.25e-6, "output": 2}}})", "for a million tokens"}}) {
    Strings notices;
    EXPECT_THAT(refusal_of([&] { read_user_settings("f", slip.first, notices); }), HasSubstr(slip.second));
  }
}

}  // namespace
}  // namespace afk
