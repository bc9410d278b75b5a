#include <list>

#include "support/world.hpp"

namespace afk {
namespace {

class AgentSession : public World {
 protected:
  [[nodiscard]] Path exported(const std::string& name) const {
    return repo / sh("ls -d docs/afk-sessions/* | tail -1") / name;
  }
  [[nodiscard]] Json state_file() const { return parse_json(read_file(exported("state.json"))).value(); }
  [[nodiscard]] Output journal(const std::string& title, const std::string& kind = "reversible-act") const {
    return ctl({"journal", "--class", kind, "--title", title, "--rationale", "why", "--outcome", "fine"});
  }
};

TEST_F(AgentSession, GoesFromStartToADashboardWhoseLastLineMerges) {
  EXPECT_THAT(ctl({"tick"}).err, HasSubstr("no active session"));
  EXPECT_THAT(ctl({"start", "2", "20%"}).out, HasSubstr("NOT enforced"));
  const auto id = text_at(state_file(), "id");
  EXPECT_EQ(sh("git branch --show-current; git tag"), cat("afk-", id, "\nafk-baseline-", id));
  commit({{"src/a.txt", "a"}});
  EXPECT_EQ(ctl({"tick", "--path", repo / "src"}).out,
            cat("session=", id, " remaining=1h 59m status=active openAsks=0\n"));
  EXPECT_EQ(journal("Split it\n## not a heading").status, 0);
  EXPECT_EQ(journal("x", "nonsense").status, 2);
  ctl({"defer", "--question", "Which port?", "--contextLine", "step 3"});
  EXPECT_THAT(read_file(exported("decisions.md")),
              AllOf(HasSubstr("class: reversible-act"), Not(HasSubstr("\n## not"))));
  EXPECT_THAT(read_file(exported("deferred.md")), HasSubstr("step 3"));
  EXPECT_EQ(ctl({"ask", "--title", "t", "--context", "c", "--options", "A:x"}).status, 46);
  EXPECT_EQ(ctl({"check", "--correlation", "unknown"}).status, 46);
  EXPECT_EQ(sh("git status --porcelain"), "");

  ctl({"report", "--keep-active"});
  EXPECT_EQ(ctl({"tick"}).status, 0);
  const auto dashboard = ctl({"report"}).out;
  EXPECT_THAT(dashboard, AllOf(HasSubstr("Commits     1\n"), HasSubstr("Split it"), HasSubstr("Which port?")));
  EXPECT_EQ(ctl({"tick"}).status, 43);
  auto last = state_file();
  EXPECT_EQ(Json({last["status"], last["hours"], last["budgetPercent"], last["checkpointMinutes"], last["deferred"]}),
            Json({"completed", 2, 20, 30, 1}));
  sh(cat(last_line(dashboard)));
  EXPECT_THAT(files_in("main"), Contains("src/a.txt"));
}

TEST_F(AgentSession, DeferredMdListsWhatIsStillOpenWhateverWasDoneToIt) {
  ctl({"start"});
  const auto defer = [&](const std::string& question) {
    return split(ctl({"defer", "--question", question, "--context", "c"}).out, " \n").at(1);
  };
  const auto listed = [&] { return sh(cat("sed -n 's/^## .*: //p' ", exported("deferred.md").string(), " | xargs")); };
  const auto first = defer("one");
  defer("two");
  const auto last = defer("three");
  EXPECT_EQ(listed(), "one two three");
  ctl({"answer", last, "yes"});
  EXPECT_EQ(listed(), "one two");
  ctl({"answer", first, "yes"});
  defer("four");
  EXPECT_EQ(listed(), "two four");
  write_file(exported("deferred.md"), "scribbled over");
  defer("five");
  EXPECT_EQ(listed(), "two four five");
  ctl({"shutdown"});
  defer("six");
  EXPECT_EQ(listed(), "two four five six");
  EXPECT_THAT(read_file(exported("deferred.md")), StartsWith("# Deferred questions"));
}

TEST_F(AgentSession, OfManyStartsAtOnceOneWinsAndStopEndsIt) {
  std::list<Child> starters;
  for (int count = 0; count < 8; ++count) starters.emplace_back(ctl_command({"start"}));
  std::multiset<int> codes;
  for (auto& starter : starters) codes.insert(starter.finish().status);
  EXPECT_EQ(codes.count(0), 1);
  EXPECT_EQ(codes.count(2), 7);
  ctl({"stop", "--reason", "enough"});
  EXPECT_EQ(ctl({"tick"}).err, "afkctl: Session stopped: enough\n");
  EXPECT_EQ(ctl({"start"}).status, 0);
  EXPECT_EQ(sh("git tag | wc -l"), "1");
  EXPECT_THAT(ctl({"status"}).out, HasSubstr("from main"));
}

TEST_F(AgentSession, LosesNoConcurrentIncrement) {
  ctl({"start", "--no-branch"});
  EXPECT_EQ(sh("git branch --show-current; git tag"), "main");
  sh(cat("seq 100 | xargs -P 16 -I{} ", (programs / "afkctl").string(), " increment commits"));
  EXPECT_EQ(state_file()["commits"], 100);
}

TEST_F(AgentSession, EditingItsFilesOrKillingTheDaemonGainsNoTime) {
  ctl({"start", "3s", "--checkpoint", "1s"});
  EXPECT_EQ(journal("Kept").status, 0);
  write_file(exported("state.json"), R"({"status":"active","expiresAt":"2099-01-01T00:00:00.000Z"})");
  write_file(exported("decisions.md"), "");
  await("a checkpoint", [&] { return read_file(exported("decisions.md")).contains("class: checkpoint"); });
  crash_daemon();
  EXPECT_EQ(ctl({"wait"}).status, 42);
  EXPECT_THAT(ctl({"tick"}).err, HasSubstr("Budget exhausted"));
  EXPECT_EQ(journal("Wrapped up").status, 0);
  EXPECT_EQ(state_file()["status"], "expired");
  EXPECT_THAT(read_file(exported("decisions.md")), AllOf(HasSubstr("Kept"), HasSubstr("Wrapped up")));
}

TEST_F(AgentSession, WorksOutsideARepositoryAndFromItsSubfolders) {
  repo = root / "plain folder";
  fs::create_directories(repo / "below");
  EXPECT_EQ(ctl({"start", "0.5"}).status, 0);
  EXPECT_THAT(ctl({"tick", "--path", "below"}).out, HasSubstr("remaining=0h 29m"));
  EXPECT_EQ(ctl({"report"}).status, 0);
}

TEST_F(AgentSession, BadArgumentsChangeNothing) {
  for (const Strings& words : {Strings{"start", "0"},
                               {"start", "soon"},
                               {"start", "1", "150"},
                               {"start", "--checkpoint", "x"},
                               {"increment", "x"}}) {
    EXPECT_EQ(ctl(words).status, 2) << join(words, " ");
  }
  write_file(repo / ".grace-afk.json", "{\n\"telegram\": {\"botToken\": \"1:dummy-secret\",}\n}");
  EXPECT_THAT(ctl({"start"}).err,
              AllOf(HasSubstr(".grace-afk.json:2: this is not JSON"), Not(HasSubstr("dummy-secret"))));
  EXPECT_EQ(sh("git branch --show-current; git tag"), "main");
}

TEST_F(AgentSession, IsOfferedAsMcpTools) {
  std::string input;
  int id = 0;
  const auto send = [&](const std::string& method, const Json& params) {
    input += dump({{"jsonrpc", "2.0"}, {"id", id++}, {"method", method}, {"params", params}}) + '\n';
  };
  send("server/discover", {});
  send("initialize", {{"protocolVersion", "2025-06-18"}});
  input += R"({"jsonrpc":"2.0","method":"notifications/initialized"})"
           "\n";
  send("tools/call", {{"name", "tick"}});
  send("tools/call", {{"name", "start"}, {"arguments", {{"hours", 1}}}});
  send("tools/call", {{"name", "tick"}});
  send("tools/call", {{"name", "extend"}, {"arguments", {{"duration", "1h"}}}});
  send("tools/list", {});
  std::vector<Json> replies;
  for (const auto& line : split(ctl({"mcp"}, input).out, "\n")) replies.push_back(parse_json(line).value());
  ASSERT_THAT(replies, SizeIs(7));
  EXPECT_EQ(replies[0]["error"]["code"], -32601);
  EXPECT_EQ(replies[1]["result"]["protocolVersion"], "2025-06-18");
  EXPECT_EQ(replies[2]["result"]["isError"], true);
  EXPECT_THAT(dump(replies[4]), HasSubstr("remaining=0h 59m"));
  EXPECT_EQ(replies[5]["error"]["code"], -32602);
  EXPECT_THAT(dump(replies[6]), AllOf(HasSubstr(R"("name":"journal")"), Not(HasSubstr(R"("name":"answer")"))));
}

}  // namespace
}  // namespace afk
