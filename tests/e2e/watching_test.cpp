// The terminal's view, the saved page, the served page and the history.

#include "support/browser.hpp"
#include "support/child.hpp"
#include "support/world.hpp"

namespace afk {
namespace {

class Watching : public World {
 protected:
  void TearDown() override {
    if (fs::exists(root / "tmux")) tmux("kill-server");
    World::TearDown();
  }

  std::string tmux(const std::string& words) const {  // NOLINT(*-nodiscard)
    return sh(cat("tmux -f /dev/null -S ", shell_quote((root / "tmux").string()), ' ', words));
  }

  /// Returns the screen, with its colours.
  std::string await_on_screen(const std::string& text) const {  // NOLINT(*-nodiscard)
    std::string screen;
    await(text, [&] { return (screen = tmux("capture-pane -p -e")).contains(text); });
    return screen;
  }

  void type(const std::string& line) const { tmux(cat("send-keys ", shell_quote(line), " Enter")); }

  [[nodiscard]] std::string address() const { return text_at(report({"web"}).json, "url"); }

  /// The status of the daemon's answer to a request with these headers.
  [[nodiscard]] std::string http(const std::string& port, const std::string& head, const std::string& body = "") const {
    const auto request = cat(head, "\r\nContent-Length: ", body.size(), "\r\n\r\n", body);
    // In one write: the server may answer a bad first line and close before a second.
    write_file(root / "request", request);
    return sh(cat("exec 3<>/dev/tcp/127.0.0.1/", port, "; cat ../request >&3; head -c 12 <&3 | tail -c 3"));
  }
};

TEST_F(Watching, TheTerminalIsLiveSurvivesResizingAndSaysHowToStop) {
  write_file(tasks / "a.md", "# 日本語の題 \x1b]2;owned\x07is wide\n");
  script("a", "implement", R"(printf '\033]2;owned\007\033[2Jediting the parser\n'; pause; work)");
  task("b", "", "Blocked by: a");
  save_settings();
  env["PATH"] = cat(programs.string(), ':', env["PATH"]);
  tmux("new-session -d -x 80 -y 24 'bash --norc'");
  type("afkctl run " + tasks.string());
  EXPECT_THAT(await_on_screen("└ editing the parser"), AllOf(HasSubstr("日本語の題 is wide"), HasSubstr("it needs a"),
                                                             HasSubstr("left (until"), HasSubstr("\x1b[36m")));
  tmux("resize-window -x 40");
  await("one narrow panel", [&] {
    const auto screen = tmux("capture-pane -p");
    return screen.contains("afkctl stop ends the…") && screen.find("└ editing") == screen.rfind("└ editing");
  });
  EXPECT_THAT(tmux("display -p '#{pane_title}'"), Not(HasSubstr("owned")));
  tmux("resize-window -x 80");
  tmux("send-keys C-c");
  await_on_screen("End it with: afkctl stop");
  type("clear; NO_COLOR=1 afkctl status --watch; echo ended with $?");
  await("a panel without colour", [&] {
    const auto screen = tmux("capture-pane -p -e");
    return screen.contains("└ editing the parser") && !screen.contains('\x1b');
  });
  crash_daemon();
  release("a");
  EXPECT_THAT(await_on_screen("ended with 0"),
              AllOf(HasSubstr("Integration: green"), Not(HasSubstr("Ctrl-C detaches"))));
}

TEST_F(Watching, APipeGetsPlainLines) {
  task("a", "pause; work");
  detach();
  await_agent("a");
  env["TERM"] = "xterm";
  Child watcher(ctl_command({"status", "--watch"}));
  EXPECT_THAT(watcher.announcement(), HasSubstr("active"));
  release("a");
  const auto output = watcher.finish();
  EXPECT_EQ(output.status, 0);
  EXPECT_THAT(output.out, AllOf(HasSubstr("  a  proven: "), Not(HasSubstr("\x1b")), Not(HasSubstr("\r"))));
  EXPECT_EQ(ctl({"status", "--watch", "--json"}).status, 2);
}

TEST_F(Watching, ASessionTooLargeForTheLoopLooksTheSameAndIsNeverOutOfDate) {
  task("a", "hang");
  for (int number = 0; number < 600; ++number) task(cat('t', number), "", "Blocked by: a");
  detach();
  await_agent("a");
  for (const auto* id : {"t0", "t599"}) {
    ctl({"skip", id});
    EXPECT_EQ(report({"status"}).reason(id), "its owner skipped it");
  }
  Child watcher(ctl_command({"wait"}));
  EXPECT_THAT(watcher.announcement(), HasSubstr("active"));
  const auto page = [&] {
    const auto parts = split(address(), ":/");
    return sh(cat("exec 3<>/dev/tcp/127.0.0.1/", parts[2], "; printf 'GET /", parts[3],
                  R"(/ HTTP/1.1\r\nHost: 127.0.0.1:)", parts[2], R"(\r\n\r\n' >&3; cat <&3)"));
  };
  EXPECT_THAT(page(), AllOf(HasSubstr("t599"), EndsWith("</html>")));
  ctl({"stop"});
  const auto followed = watcher.finish();
  EXPECT_EQ(followed.status, static_cast<int>(Exit::stopped));
  EXPECT_LT(followed.out.find("t598"), followed.out.find("ending: afkctl stop"));

  // From the record now.
  ctl({"shutdown"});
  const auto ended = ctl({"wait"});
  EXPECT_EQ(ended.status, followed.status);
  EXPECT_THAT(followed.out, EndsWith("\n\n" + ended.out));
  EXPECT_EQ(ctl({"report"}).out, ended.out);
  const auto saved = report({"report", "--html", "../night.html"});
  EXPECT_EQ(saved.json["tasks"].size(), 601);
  EXPECT_EQ(saved.json, report({"status"}).json);
  EXPECT_THAT(read_file(root / "night.html"), HasSubstr("t599"));
  EXPECT_THAT(page(), HasSubstr("stopped"));
  EXPECT_THAT(ctl({"logs", "t599"}).out, HasSubstr("its owner skipped it"));
}

TEST_F(Watching, TheSavedPageHoldsEachDiffAndNoSecret) {
  commit({{"list.txt", "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n"}});
  write_file(shared / "hostile", hostile_text + '\n');
  const auto token = cat("ghp_", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6");
  task(
      "a",
      R"(sed -i 's/^6$/six/' list.txt; cp "$S/hostile" '<img src=x>'; printf 'a\0b' > blob; seq 200000 > many; cat "$S/hostile"; commit)");
  task("leak", cat("echo ", token, " | tee key.txt; commit"));
  settings["MAX_ATTEMPTS"] = "1";
  EXPECT_EQ(run().states(), "a:proven leak:failed");
  EXPECT_EQ(ctl({"report", "--html", "../night.html"}).out, "Wrote ../night.html\n");
  const auto page = browse("file://" + (root / "night.html").string(), {{"unguarded"}, {"width", 360}});
  expect_unharmed(page);
  EXPECT_THAT(text_at(page, "text"),
              AllOf(HasSubstr("line 3 3 4 5-6+six 7 8 9"), HasSubstr("blob new, binary"),
                    HasSubstr("many new, too large"), HasSubstr("+\"'><img src="), Not(HasSubstr(token))));
  EXPECT_THAT(ctl({"report", "--html", "-"}).out, StartsWith("<!doctype html>"));
  const auto refused = ctl({"report", "--html", "no/such/folder.html"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("no/such/folder.html"));
}

TEST_F(Watching, ThePageOfAnAgentsSessionCompletesItAsTheTextDoes) {
  ctl({"start", "1"});
  ctl({"journal", "--class", "reversible-act", "--title", "Split it", "--rationale", "Two jobs", "--outcome", "Fine"});
  EXPECT_THAT(ctl({"report", "--html", "-", "--keep-active"}).out,
              AllOf(HasSubstr("Split it"), HasSubstr("gates nothing")));
  EXPECT_EQ(ctl({"tick"}).status, 0);
  ctl({"report", "--html", "-"});
  EXPECT_EQ(ctl({"tick"}).status, 43);
}

TEST_F(Watching, TheServedPageFollowsTheNightAndSteersIt) {
  settings["MAX_ATTEMPTS"] = "1";
  settings["JOBS"] = "3";
  task("a", "first && exit 1; work");
  task("b", "first && { afkctl ask --title 'Which?' --context c --options 'A:left;B:right'; exit; }; work");
  task("c", "first && { afkctl defer --question 'Which port?' --context c; exit; }; work");
  task("d", "echo thinking hard; hang");
  detach();
  const auto page = browse(address(), {{"see", "summary >> text=thinking hard"},
                                       {"fill", "#needs input", "8080"},
                                       {"click", "#controls >> text=Pause"},
                                       {"see", "#top >> text=paused"},
                                       {"click", "#controls >> text=Resume"},
                                       {"click", "#need-0 >> text=Retry"},
                                       {"click", "button:text('B: right')"},
                                       {"see", "#task-1[data-state=proven]"},
                                       {"click", "#needs form button"},
                                       {"click", "#task-0[data-state=proven] summary"},
                                       {"see", "#task-0 ins"},
                                       {"see", "#task-2[data-state=proven]"},
                                       {"click", "#controls >> text=Stop"},
                                       {"see", "#top >> text=stopped"},
                                       {"see", "#task-0[open] ins"}});
  expect_unharmed(page);
  const auto night = report({"wait"});
  EXPECT_EQ(night.code, 44);
  EXPECT_EQ(night.states(), "a:proven b:proven c:proven d:unfinished");
  Strings verbs;
  for (const auto& question : night.json["questions"]) verbs.push_back(text_at(question, "verb"));
  EXPECT_THAT(verbs, UnorderedElementsAre("B", "8080"));
}

TEST_F(Watching, OnlyThePageItselfIsServedAndOnlyWhileAsked) {
  EXPECT_EQ(ctl({"web"}).status, 43);
  task("a");
  const auto earlier = text_at(run().json["session"], "id");
  task("b", "hang");
  detach();
  const auto parts = split(address(), ":/");
  const auto& [port, token] = std::tie(parts.at(2), parts.at(3));
  const auto host = cat(" HTTP/1.1\r\nHost: 127.0.0.1:", port);
  const auto post = cat("POST /", token, "/act", host);
  const auto own = cat(post, "\r\nOrigin: http://127.0.0.1:", port);
  const auto order = [](const std::string& method, const std::string& session) {
    return dump({{"method", method}, {"session", session}});
  };
  const auto id = text_at(report().json["session"], "id");

  EXPECT_EQ(http(port, cat("GET /", token, '/', host)), "200");
  EXPECT_EQ(http(port, cat("GET /", host)), "403");
  EXPECT_EQ(http(port, cat("GET /", std::string(token.size(), '0'), '/', host)), "403");
  EXPECT_EQ(http(port, cat("GET /", token, "/ HTTP/1.1\r\nHost: rebound.invalid:", port)), "403");
  EXPECT_EQ(http(port, cat("GET /", token, "/diff/", id, "/-1", host)), "409");
  EXPECT_EQ(http(port, cat("GET /", token, "/act", host)), "404");
  EXPECT_EQ(http(port, "nonsense"), "400");
  EXPECT_EQ(http(port, post, order("stop", id)), "403");
  EXPECT_EQ(http(port, post + "\r\nOrigin: http://other.invalid", order("stop", id)), "403");
  EXPECT_EQ(http(port, own, order("shutdown", id)), "400");
  EXPECT_EQ(http(port, own, order("stop", earlier)), "409");
  EXPECT_EQ(report().json["session"]["status"], "active");
  EXPECT_EQ(http(port, own, order("stop", id)), "200");
  EXPECT_THAT(read_file(state / "afkd.log"), Not(HasSubstr(token)));

  ctl({"web", "--stop"});
  EXPECT_THAT(sh(cat("grep -c ':", sh("printf %04X " + port), " 00000000:0000 0A' /proc/net/tcp || true")), "0");
  EXPECT_THAT(address(), Not(HasSubstr(token)));
}

TEST_F(Watching, HistorySpansProjectsAndFeedsThePlan) {
  task("a");
  task("b", "first && touch BROKEN && commit && exit; git rm -q BROKEN; work");
  save_settings();
  EXPECT_THAT(ctl({"history"}).out, HasSubstr("No sessions yet"));
  EXPECT_THAT(ctl({"plan", tasks}).out, HasSubstr("No forecast"));
  run();
  run();
  ctl({"start", "1", "--path", shared});
  const auto sessions = report({"history"}).json["sessions"];
  ASSERT_EQ(sessions.size(), 3);
  EXPECT_EQ(sessions[0]["project"], shared.string());
  EXPECT_EQ(sessions[1]["firstAttemptRate"], nullptr);
  EXPECT_EQ(sessions[2]["firstAttemptRate"], 0.5);
  EXPECT_EQ(report({"history", "--here", "--limit", "1"}).json["sessions"], Json::array({sessions[1]}));
  const auto latest = report({"status", "--all"}).json["sessions"];
  ASSERT_EQ(latest.size(), 2);
  EXPECT_EQ(latest[1], sessions[1]);
  EXPECT_EQ(report({"plan", tasks, "--fresh"}).json["forecast"]["samples"], 2);
  EXPECT_THAT(ctl({"plan", tasks, "--fresh", "--for", "0.001s"}).out, ContainsRegex("Would not fit in .*: a, b"));
}

}  // namespace
}  // namespace afk
