#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <csignal>

#include "support/child.hpp"
#include "support/world.hpp"

namespace afk {
namespace {

class Service : public World {
 protected:
  /// Stands in for the user's service manager, which does not run everywhere that the tests do.
  void fake_systemctl(int status) {
    write_file(root / "bin/systemctl",
               cat("#!/bin/sh\necho \"$*\" >> ", shared.string(), "/systemctl\nexit ", status, '\n'));
    fs::permissions(root / "bin/systemctl", fs::perms::owner_all);
    env["PATH"] = cat((root / "bin").string(), ':', env["PATH"]);
  }

  /// Holds the socket, and becomes the daemon when a client connects.
  std::unique_ptr<Child> activate() {
    Strings argv{"systemd-socket-activate", "--listen", state / "afkd.sock"};
    for (const auto& setting :
         {"AFKD_HOME=" + state.string(), "NOTIFY_SOCKET=" + (root / "notify").string(), cat("WATCHDOG_USEC=100000"),
          cat("INVOCATION_ID=test"), cat("ASAN_OPTIONS"), cat("UBSAN_OPTIONS")})
      argv.insert(argv.end(), {"--setenv", setting});
    argv.push_back(programs / "afkd");
    fs::remove(state / "afkd.sock");
    auto activator = std::make_unique<Child>(Command{.argv = argv, .environment = managers_environment});
    await("the socket", [&] {
      return sh("cat /proc/net/unix | grep ' 00010000 ' || true").contains((state / "afkd.sock").string());
    });
    return activator;
  }

  Variables managers_environment = env;
  Path units = home / ".config/systemd/user";
};

TEST_F(Service, ItIsActivatedReportsToItsManagerAndItsWorkersOutliveIt) {
  const Fd notices(socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  (root / "notify").string().copy(static_cast<char*>(address.sun_path), sizeof address.sun_path - 1);
  ASSERT_EQ(bind(notices.get(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
  const auto await_notice = [&](std::string_view wanted) {
    await(wanted, [&] {
      std::array<char, 64> notice{};
      while (recv(notices.get(), notice.data(), notice.size() - 1, 0) > 0) {
        if (std::exchange(notice, {}).data() == wanted) return true;
      }
      return false;
    });
  };
  // Only the shell that asks has this on its PATH.
  write_file(root / "tools/own-tool", "#!/bin/sh\necho found\n");
  fs::permissions(root / "tools/own-tool", fs::perms::owner_all);
  env["PATH"] = cat((root / "tools").string(), ':', env["PATH"]);
  env["AFKD_AUTOSTART"] = "0";
  task("a", "own-tool > \"$S/tool\"; env > \"$S/env\"; pause; work");

  auto daemon = activate();
  detach();
  EXPECT_EQ(daemon_pid(), daemon->pid());
  await_notice("READY=1");
  await_notice("WATCHDOG=1");
  await_notice("WATCHDOG=1");
  await_agent("a");
  EXPECT_EQ(noted("tool"), "found\n");
  EXPECT_THAT(noted("env"), Not(AnyOf(HasSubstr("NOTIFY_SOCKET"), HasSubstr("LISTEN_FDS"))));

  daemon.reset();
  daemon = activate();
  release("a");
  EXPECT_EQ(report({"wait"}).code, 0);
  EXPECT_THAT(launches(), ElementsAre("a"));
  daemon->signal(SIGTERM);
  EXPECT_EQ(daemon->finish().status, 0);
  EXPECT_TRUE(fs::is_socket(state / "afkd.sock")) << "the socket is its manager's";
}

TEST_F(Service, InstallWritesUnitsThatSystemdAcceptsAndUninstallRemovesThem) {
  fake_systemctl(0);
  env["AFKD_HOME"] = root / "a 100% \"odd\" state";
  EXPECT_THAT(ctl({"service", "install", "-n"}).out, HasSubstr("Would write"));
  EXPECT_FALSE(fs::exists(units));
  ASSERT_EQ(ctl({"service", "install"}).status, 0);
  EXPECT_THAT(noted("systemctl"), EndsWith("--user enable --now afkd.socket afkd.service\n"));
  EXPECT_THAT(read_file(units / "afkd.socket"),
              AllOf(HasSubstr("SocketMode=0600"), HasSubstr("a 100%% \"odd\" state/afkd.sock")));
  EXPECT_EQ(
      sh(cat("XDG_RUNTIME_DIR=", shared.string(), " systemd-analyze --user verify --man=no --recursive-errors=no ",
             units.string(), "/afkd.* 2>&1 | grep afkd || true")),
      "");
  ASSERT_EQ(ctl({"service", "uninstall"}).status, 0);
  EXPECT_THAT(noted("systemctl"), HasSubstr("disable --now"));
  EXPECT_TRUE(fs::is_empty(units));
}

TEST_F(Service, WithNoManagerNothingChanges) {
  fake_systemctl(1);
  ctl({"start", "1"});
  const auto daemon = daemon_pid();
  const auto output = ctl({"service", "install"});
  EXPECT_EQ(output.status, 2);
  EXPECT_THAT(output.err, HasSubstr("no service manager answers"));
  EXPECT_FALSE(fs::exists(units));
  EXPECT_TRUE(is_alive(daemon));
}

}  // namespace
}  // namespace afk
