#include <sys/socket.h>

#include <csignal>
#include <list>

#include "proto/channel.hpp"
#include "proto/transport.hpp"
#include "support/world.hpp"

namespace afk {
namespace {

class Daemon : public World {
 protected:
  /// Sends the bytes as a shell would, closing its side afterwards, and returns what came back.
  [[nodiscard]] std::vector<Json> exchange(const std::string& bytes) const {
    ctl({"status"});
    const auto socket = connect_to(state / "afkd.sock");
    std::ignore = send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    shutdown(socket.get(), SHUT_WR);
    std::vector<Json> replies;
    Channel channel(socket.get(), socket.get());
    while (auto reply = channel.receive()) replies.push_back(std::move(*reply));
    return replies;
  }

  [[nodiscard]] int error_for(const std::string& bytes) const { return exchange(bytes).at(0).at("error").at("code"); }

  [[nodiscard]] std::string request(const std::string& method, Json params, const Json& id = 1) const {
    params["path"] = repo.string();
    return dump({{"jsonrpc", "2.0"}, {"id", id}, {"method", method}, {"params", params}});
  }

  [[nodiscard]] Command daemon_command() const { return {.argv = {programs / "afkd"}, .environment = env}; }
};

TEST_F(Daemon, TwentyClientsAtOnceStartOne) {
  std::list<Child> clients;
  for (int count = 0; count < 20; ++count) clients.emplace_back(ctl_command({"status"}));
  for (auto& client : clients) EXPECT_EQ(client.finish().status, 43);
  EXPECT_EQ(sh("grep -c 'listens on' $AFKD_HOME/afkd.log"), "1");
  EXPECT_THAT(afk::run(daemon_command()).err, HasSubstr(cat("another daemon (process ", daemon_pid(), ')')));
}

TEST_F(Daemon, NoWriteIsLostWhenManyBringASessionBackFromTheRecordAtOnce) {
  ctl({"start", "1"});
  ctl({"stop"});
  sh(cat("for n in $(seq 20); do ", shell_quote((programs / "afkctl").string()), " increment commits & done; wait"));
  EXPECT_EQ(ctl({"increment", "commits"}).out, "commits=21\n");
}

TEST_F(Daemon, ItsStateAndSocketAreItsOwnersAlone) {
  ctl({"status"});
  EXPECT_EQ(fs::status(state).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(state / "afkd.sock").permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Daemon, AStaleOrRemovedSocketIsNoObstacle) {
  ctl({"status"});
  crash_daemon();
  EXPECT_EQ(ctl({"status"}).status, 43);
  const auto pid = daemon_pid();
  fs::remove(state / "afkd.sock");
  EXPECT_EQ(ctl({"status"}).status, 43);
  EXPECT_EQ(daemon_pid(), pid);
}

TEST_F(Daemon, ShutdownReturnsOnceItIsGone) {
  ctl({"status"});
  const auto pid = daemon_pid();
  EXPECT_EQ(ctl({"shutdown"}).status, 0);
  EXPECT_FALSE(is_alive(pid));
  env["AFKD_AUTOSTART"] = "0";
  const auto refused = ctl({"status"});
  EXPECT_EQ(refused.status, 69);
  EXPECT_THAT(refused.err, HasSubstr("no daemon listens"));
}

TEST_F(Daemon, WorksUnderALongPathWithSpaces) {
  env["AFKD_HOME"] = state = root / "state folder" / std::string(120, 'x');
  task("a");
  EXPECT_EQ(run().states(), "a:proven");
}

TEST_F(Daemon, ARecordThatItCannotReadIsLeftAsItIs) {
  const std::string rubbish(5000, 'x');
  write_file(state / "afkd.db", rubbish);
  const auto refused = ctl({"status"});
  EXPECT_EQ(refused.status, 69);
  EXPECT_THAT(refused.err, HasSubstr("is damaged and was left as it is"));
  EXPECT_EQ(read_file(state / "afkd.db"), rubbish);
}

TEST_F(Daemon, AnswersRequestsBatchesAndNotifications) {
  task("a");
  const auto plan = request("plan", {{"source", tasks.string()}, {"json", true}, {"jobs", 2}}, "mine");
  const auto alone = exchange(plan).at(0);
  EXPECT_EQ(alone["id"], "mine");
  EXPECT_EQ(alone["result"]["data"]["tasks"][0]["id"], "a");
  const std::string notification = R"({"jsonrpc":"2.0","method":"status"})";
  EXPECT_THAT(exchange(notification + '\n'), IsEmpty());
  EXPECT_THAT(exchange(cat('[', plan, ',', notification, ',', request("status", {}, 2), "]\r\n")).at(0), SizeIs(2));
}

TEST_F(Daemon, NamesWhatIsWrongWithARequest) {
  EXPECT_EQ(error_for("{\"jsonrpc\n"), -32700);
  EXPECT_EQ(error_for(std::string(100'000, '[') + std::string(100'000, ']')), -32700);
  EXPECT_EQ(error_for("[]"), -32600);
  EXPECT_EQ(error_for(R"({"method":"status","id":1})"), -32600);
  EXPECT_EQ(error_for(std::string(5'000'000, 'x')), -32600);
  EXPECT_EQ(error_for(request("dance", {})), -32601);
  EXPECT_EQ(error_for(request("status", {{"jsn", true}})), -32602);
  EXPECT_EQ(error_for(request("logs", {{"task", Json::array()}})), -32602);
  EXPECT_EQ(error_for(request("status", {})), 43);
}

TEST_F(Daemon, TellsAClientOfAnotherVersionWhatToDo) {
  const auto error = exchange(request("status", {{"version", "0.0.0"}})).at(0)["error"];
  EXPECT_EQ(error["code"], 69);
  EXPECT_THAT(text_at(error, "message"), AllOf(HasSubstr("version 0.0.0"), HasSubstr("afkctl shutdown")));
  EXPECT_TRUE(exchange(request("shutdown", {{"version", "0.0.0"}})).at(0).contains("result"));
}

TEST_F(Daemon, ServesTwoProjectsAtOnce) {
  task("a", "pause; work");
  detach();
  await_agent("a");
  const auto first = std::exchange(repo, root / "other");
  fs::copy(first, repo, fs::copy_options::recursive);
  detach();
  await_agent("a");
  release("a");
  EXPECT_EQ(report({"wait"}).states(), "a:proven");
  EXPECT_EQ(report({"wait", "--path", first}).states(), "a:proven");
}

TEST_F(Daemon, AfterACrashTheWaitingClientReconnectsAndNothingRunsTwice) {
  task("a", "pause; work");
  save_settings();
  Child client(ctl_command({"run", tasks}));
  await_agent("a");
  crash_daemon();
  release("a");
  EXPECT_EQ(client.finish().status, 0);
  EXPECT_THAT(launches(), ElementsAre("a"));
}

TEST_F(Daemon, WhenTerminatedItSavesTheWorkAndItsSuccessorCarriesOn) {
  Child daemon(daemon_command());
  await("the socket", [&] { return static_cast<bool>(connect_to(state / "afkd.sock")); });
  task("a", "if first; then echo half > half.txt; hang; fi; test -e half.txt && work");
  detach();
  await_agent("a");
  daemon.signal(SIGTERM);
  EXPECT_EQ(daemon.finish().status, 0);
  EXPECT_THAT(sleepers(), IsEmpty());
  const auto night = report({"wait"});
  EXPECT_EQ(night.states(), "a:proven") << night;
  EXPECT_EQ(night.task("a")["attempts"], 1);
}

}  // namespace
}  // namespace afk
