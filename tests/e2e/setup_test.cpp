// afkctl init and afkctl doctor.

#include <csignal>

#include "support/phone.hpp"

namespace afk {
namespace {

class Init : public World {
 protected:
  [[nodiscard]] std::string written() const { return read_file_if_any(repo / ".afk.env").value_or(""); }
};

TEST_F(Init, WritesWhatPassedInTheSandboxAndANightRunsOnIt) {
  env["PATH"] += ':' + find_program("npm", value_of(own_environment(), "PATH")).value().parent_path().string();
  env["npm_config_registry"] = "http://127.0.0.1:1";
  commit({{"package.json", R"({"scripts": {"test": "node --watch spec.js"}})"},
          {"spec.js",
           cat("if (require('fs').existsSync('", (repo / "spec.js").string(), "')) throw 'not in the sandbox'")}});
  const auto output =
      ctl({"init", "--set", "AGENT_CMD=" + settings["AGENT_CMD"], "--set", "SANDBOX_WRITABLE=" + shared.string()});
  ASSERT_EQ(output.status, 0) << output.out << output.err;
  task("a");
  const auto night = ctl({"run", tasks});
  EXPECT_THAT(night.out, AllOf(HasSubstr("npm exec -c 'node spec.js'"), HasSubstr("1 proven"))) << night.err;
  EXPECT_EQ(sh("git status --porcelain"), "");
  EXPECT_TRUE(fs::is_empty(state / "trials"));
}

TEST_F(Init, GoesOnWhenARecipeFindsNoTestsOrLacksItsRunner) {
  commit({{"test_nothing.py", "pass\n"}, {"Makefile", "check:\n\tsh check.sh\n"}});
  const auto expect_make = [&] {
    const auto output = ctl({"init", "-n"});
    EXPECT_EQ(output.status, 0) << output.out << output.err;
    EXPECT_THAT(output.out, HasSubstr("\nVERIFY_CMD='make check'\n"));
    EXPECT_THAT(output.err, HasSubstr("Check that it runs all your tests"));
  };
  expect_make();
  commit({{"test_nothing.py", "def test_a():\n    pass\n"}});
  for (const auto* python : {"exit 127", "exec /usr/bin/python3 -I -S \"$@\""}) {
    write_file(root / "bin/python3", cat("#!/bin/sh\n", python, '\n'));
    fs::permissions(root / "bin/python3", fs::perms::owner_all);
    env["PATH"] = cat((root / "bin").string(), ":/usr/bin:/bin");
    expect_make();
  }
}

TEST_F(Init, NeverTradesRedTestsForAGateThatPasses) {
  const auto expect_red = [&](const std::string& gate) {
    const auto output = ctl({"init", "--force"});
    EXPECT_EQ(output.status, 1) << output.out << output.err;
    EXPECT_THAT(written(), AllOf(HasSubstr("did not pass"), HasSubstr("\nVERIFY_CMD='" + gate)));
  };
  commit({{"Makefile", "check:\n\ttrue\n"},
          {"CMakeLists.txt",
           "cmake_minimum_required(VERSION 3.20)\nproject(x NONE)\nenable_testing()\nadd_test(a false)\n"}});
  expect_red("cmake");
  commit({{"CMakeLists.txt", ""},
          {"test_a.py",
           "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\ndef test_b(): assert 0\n"}});
  expect_red("python3 -m pytest'");
}

TEST_F(Init, TriesRedTestsAgainAfterTheBuild) {
  env["PATH"] += ':' + find_program("npm", value_of(own_environment(), "PATH")).value().parent_path().string();
  env["npm_config_registry"] = "http://127.0.0.1:1";
  commit({{"package.json", R"({"scripts": {"build": "touch built", "test": "test -f built"}})"}});
  EXPECT_EQ(ctl({"init"}).status, 0);
  EXPECT_THAT(written(), HasSubstr("VERIFY_CMD='npm run build && npm test'"));
}

TEST_F(Init, OneGateCoversSeveralToolchains) {
  commit({{"CMakeLists.txt",
           "cmake_minimum_required(VERSION 3.20)\nproject(x NONE)\nenable_testing()\nadd_test(a true)\n"},
          {"tests/test_a.py", "def test_a():\n    assert 1\n"}});
  const auto output = ctl({"init"});
  EXPECT_EQ(output.status, 0) << output.out << output.err;
  EXPECT_THAT(written(), AllOf(HasSubstr("python3 -m pytest && cmake"), HasSubstr("ctest")));
}

TEST_F(Init, SaysSoWhenTheGateIsRed) {
  commit({{"Makefile", "test:\n\tsh check.sh\n"}, {"BROKEN", ""}});
  const auto output = ctl({"init"});
  EXPECT_EQ(output.status, 1);
  EXPECT_THAT(output.out, HasSubstr("error: it is broken"));
  EXPECT_THAT(written(), HasSubstr("did not pass"));
}

TEST_F(Init, NeverLosesAFileAndWritesNoneWithoutAGate) {
  EXPECT_THAT(ctl({"init"}).err, HasSubstr("--set VERIFY_CMD="));
  commit({{"Cargo.toml", ""}});
  const auto shown = ctl({"init", "-n", "--no-try"});
  EXPECT_THAT(shown.out, HasSubstr("VERIFY_CMD='cargo test --workspace'"));
  EXPECT_THAT(shown.err, HasSubstr("Add target to .gitignore"));
  EXPECT_EQ(written(), "");

  write_file(repo / ".afk.env", "mine");
  EXPECT_EQ(ctl({"init", "--no-try"}).status, 2);
  for (int time = 0; time < 2; ++time) EXPECT_EQ(ctl({"init", "--no-try", "--force"}).status, 0);
  EXPECT_EQ(read_file(repo / ".afk.env.old"), "mine");
  EXPECT_EQ(written(), shown.out);
}

class Doctor : public PhoneWorld {
 protected:
  Doctor() { provide_program("loginctl", "echo Linger=yes"); }

  void provide_program(const std::string& name, const std::string& script) {
    write_file(root / "bin" / name, cat("#!/bin/sh\n", script, '\n'));
    fs::permissions(root / "bin" / name, fs::perms::owner_all);
    env["PATH"] = cat((root / "bin").string(), ":/usr/bin:/bin");
  }

  /// By the check's name: "STATE: DETAIL".
  Variables examine(int code) {
    save_settings();
    const auto found = report({"doctor"});
    EXPECT_EQ(found.code, code) << found;
    Variables checks;
    for (const auto& one : found.json["checks"])
      checks[text_at(one, "name")] = cat(text_at(one, "state"), ": ", text_at(one, "detail"));
    return checks;
  }
};

TEST_F(Doctor, PassesAProjectThatIsReadyAndSendsNothing) {
  connect();
  settings.erase("AGENT_CMD");
  settings["AGENT"] = "codex";
  provide_program("codex", "echo 1.2.3");
  write_file(home / ".codex/auth.json", R"({"tokens": {"access_token": "dummy-access-token"}})");
  user_settings["prices"] = {{"m", {{"input", 1}, {"output", 2}}}};
  save_user_settings();
  auto checks = examine(0);
  checks.erase("disk");
  EXPECT_THAT(checks.extract("forge").mapped(), StartsWith("skipped: "));
  EXPECT_THAT(checks, Each(Pair(_, StartsWith("ok: "))));
  EXPECT_EQ(checks["agent"] + checks["login"], "ok: codex 1.2.3ok: codex: your subscription");
  EXPECT_THAT(calls("sendMessage"), IsEmpty());
  EXPECT_THAT(ctl({"doctor", "--no-gate"}).out, AllOf(HasSubstr("ok       sandbox"), HasSubstr("skipped  gate")));
}

TEST_F(Doctor, NamesEveryProblemAtOnceWithItsFix) {
  connect();
  fail_calls("getChat", 1, {{"error_code", 401}, {"description", "Unauthorized"}});
  settings.erase("AGENT_CMD");
  provide_program("claude", "echo 1.2.3");
  provide_program("loginctl", "echo Linger=no");
  commit({{"BROKEN", ""}});
  write_file(repo / "check.sh", "true");
  auto checks = examine(1);
  EXPECT_THAT(checks["git"], AllOf(StartsWith("warning"), HasSubstr("uncommitted")));
  EXPECT_THAT(checks["login"], AllOf(StartsWith("problem"), HasSubstr("Run: claude")));
  EXPECT_THAT(checks["telegram"],
              AllOf(StartsWith("problem"), HasSubstr("afkctl telegram setup"), Not(HasSubstr(token))));
  EXPECT_THAT(checks["lingering"], AllOf(StartsWith("warning"), HasSubstr("loginctl enable-linger")));
  EXPECT_THAT(checks["gate"], AllOf(StartsWith("problem"), HasSubstr("error: it is broken")));
}

TEST_F(Doctor, FindsAnAgentThatIsMissingOrStartsOnlyOutsideTheSandbox) {
  settings.erase("AGENT_CMD");
  settings["AGENT"] = "opencode";
  EXPECT_THAT(examine(1)["agent"], HasSubstr("npm install -g opencode-ai"));
  write_file(home / "private/version", "1");
  provide_program("opencode", "cat ~/private/version");
  EXPECT_THAT(examine(1)["agent"], AllOf(HasSubstr("does not start in the sandbox"), HasSubstr("SANDBOX_READABLE")));
}

TEST_F(Doctor, GoesOnPastBadSettingsAndOutsideARepository) {
  settings["JOBS"] = "many";
  fs::remove_all(repo / ".git");
  auto checks = examine(1);
  EXPECT_THAT(checks["settings"], StartsWith("problem: .afk.env:2: JOBS is"));
  EXPECT_THAT(checks["git"], HasSubstr("not in a git repository"));
  EXPECT_THAT(checks["gate"], StartsWith("skipped"));
  EXPECT_THAT(checks["lingering"], StartsWith("ok"));
}

TEST_F(Doctor, ItsGateEndsWithItsCallerOrItsDaemon) {
  settings["VERIFY_CMD"] = cat((shared / "sleep").string(), " 600");
  save_settings();
  for (const bool is_the_caller : {true, false}) {
    Child doctor(ctl_command({"doctor"}));
    await("the gate", [&] { return !sleepers().empty(); });
    if (is_the_caller) doctor.signal(SIGKILL);
    if (!is_the_caller) ctl({"shutdown"});
    await("its end", [&] { return sleepers().empty(); });
    await("the project", [&] { return ctl({"init", "-n", "--set", "VERIFY_CMD=true"}).status == 0; });
  }
}

}  // namespace
}  // namespace afk
