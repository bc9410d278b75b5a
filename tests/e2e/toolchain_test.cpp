#include "accounts.hpp"

namespace afk {
namespace {

class Toolchains : public Accounts {
 protected:
  Toolchains() {
    settings["MAX_ATTEMPTS"] = "1";
    settings["INTEGRATION"] = "0";
    settings["ALLOW_RED_BASE"] = "1";
  }

  /// The project's test fails until the agent has changed 41 to 42 in `source`. Agent and gate both build it.
  void expect_it_builds(const std::string& build, const std::string& source) {
    settings["VERIFY_CMD"] = build;
    task("a", cat("sed -i s/41/42/ ", source, " && (", build, ") && commit"));
    const auto night = run();
    ASSERT_EQ(night.states(), "a:proven") << ctl({"logs", "a"}).out;
    EXPECT_EQ(sh("git diff --name-only main " + night.branch("a")), source);
  }

  /// Puts a program of this machine on the world's PATH.
  Path use(const std::string& name) {
    const auto program = find_program(name, value_of(own_environment(), "PATH"));
    if (!program) fail(name, " is not installed");
    env["PATH"] += ':' + program->parent_path().string();
    return *program;
  }

  /// Wherever rustup keeps it, which may be a home that only the suite's own account can enter.
  void use_rust() {
    use("cargo");
    const auto own = own_environment();
    env["RUSTUP_HOME"] = own.contains("RUSTUP_HOME") ? own.at("RUSTUP_HOME") : value_of(own, "HOME") + "/.rustup";
    const Path sysroot = cat(trim(afk::run({.argv = {"rustc", "--print", "sysroot"}, .environment = own}).out));
    if (!is_another_account() || sysroot == "/usr") return;
    for (const auto* part : {"bin", "lib"}) {
      for (const auto& entry : fs::recursive_directory_iterator(sysroot / part)) {
        if (entry.is_regular_file()) link_or_copy(entry, borrowed / "rust" / entry.path().lexically_relative(sysroot));
      }
    }
    env["PATH"] = cat(borrowed.string(), "/rust/bin:", env["PATH"]);
  }

  void expect_cargo_builds() {
    use_rust();
    commit(
        {{".gitignore", ".afk.env\ntarget\nCargo.lock\n"},
         {"Cargo.toml", "[package]\nname = 'app'\nversion = '0.1.0'\n[dependencies]\nanswer = { path = 'answer' }\n"},
         {"src/main.rs", "extern crate answer;\nfn main() { assert_eq!(answer::ANSWER, 42); }\n"},
         {"answer/Cargo.toml", "[package]\nname = 'answer'\nversion = '0.1.0'\n"},
         {"answer/src/lib.rs", "pub const ANSWER: u8 = 41;\n"}});
    expect_it_builds("cargo run --offline", "answer/src/lib.rs");
  }
};

INSTANTIATE_TEST_SUITE_P(As, Toolchains, each_account(), account_name);

TEST_P(Toolchains, Npm) {
  use("npm");
  commit({{".gitignore", ".afk.env\nnode_modules\npackage-lock.json\n*.tgz\n"},
          {"package.json",
           R"({"scripts": {"test": "node test.js"}, "dependencies": {"answer": "file:answer-1.0.0.tgz"}})"},
          {".npmrc", "offline=true\n"},
          {"answer/package.json", R"({"name": "answer", "version": "1.0.0"})"},
          {"answer/index.js", "module.exports = 41;\n"},
          {"test.js", "require('assert').equal(require('answer'), 42);\n"}});
  expect_it_builds("npm pack ./answer && npm install && npm test", "answer/index.js");
}

TEST_P(Toolchains, Cargo) { expect_cargo_builds(); }

TEST_P(Toolchains, CargoWithABubblewrapThatCannotLayerFolders) {
  write_file(home / "bin/bwrap", "#!/bin/sh\ncase $* in *--tmp-overlay*) exit 1; esac\nexec /usr/bin/bwrap \"$@\"\n");
  fs::permissions(home / "bin/bwrap", fs::perms::owner_all);
  fs::create_directories(home / ".cargo/registry");
  env["PATH"] = cat(home.string(), "/bin:", env["PATH"]);
  expect_cargo_builds();
}

TEST_P(Toolchains, PipInAVirtualEnvironment) {
  write_file(home / "source/answer.py", "ANSWER = 42\n");
  write_file(home / "source/answer-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: answer\nVersion: 1\n");
  write_file(home / "source/answer-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n");
  write_file(home / "source/answer-1.dist-info/RECORD", "");
  sh("cd; mkdir wheels; python3 -m zipfile -c wheels/answer-1-py3-none-any.whl source/*");
  env["PIP_FIND_LINKS"] = home / "wheels";
  commit({{"main.py", "import answer\nassert answer.ANSWER == 41\n"}});
  // Only the gate builds: making the environment takes seconds.
  settings["VERIFY_CMD"] =
      "python3 -m venv .venv && .venv/bin/pip install --no-index answer && .venv/bin/python main.py";
  task("a", "sed -i s/41/42/ main.py");
  EXPECT_EQ(run().states(), "a:proven") << ctl({"logs", "a"}).out;
}

TEST_P(Toolchains, CMake) {
  use("cmake");
  commit({{".gitignore", ".afk.env\nbuild\n"},
          {"CMakeLists.txt",
           "cmake_minimum_required(VERSION 3.16)\nproject(app C)\nenable_testing()\n"
           "add_executable(app main.c)\nadd_test(NAME app COMMAND app)\n"},
          {"main.c", "int main(void) { return 41 - 42; }\n"}});
  expect_it_builds("cmake -B build && cmake --build build && ctest --test-dir build --no-tests=error", "main.c");
}

}  // namespace
}  // namespace afk
