// What one job in a slot may take on trust from the last.

#include <sys/stat.h>

#include "proto/transport.hpp"
#include "support/scratch.hpp"
#include "worker/performance.hpp"
#include "worker/sandbox.hpp"
#include "worker/slot.hpp"

namespace afk {
namespace {

class SlotTrust : public Test {
 protected:
  SlotTrust() {
    umask(022);
    const auto* fill =
        "git init -q; echo old > old; git add old; git -c user.name=A -c user.email=a@example.invalid"
        " commit -qm Add; git rev-parse HEAD";
    for (const auto* name : {"repo", "home", "slots/1"}) fs::create_directories(root / name);
    const Variables environment{{"PATH", "/usr/bin:/bin"}, {"HOME", root / "home"}};
    const auto head = run({.argv = {"bash", "-c", fill}, .environment = environment, .folder = root / "repo"}).out;
    usual = {.slot = slot.root,
             .repository = {.vault = root / "repo/.git",
                            .config = {{"user.name", "A"}, {"user.email", "a@example.invalid"}}},
             .commit = cat(trim(head)),
             .branch = "work",
             .environment = environment,
             .sandbox = SandboxPlan{find_program(sandbox_program(), "/usr/bin").value(),
                                    {{root.path(), Access::hidden}},
                                    root / "home"},
             .timeout = 1min,
             .idle_timeout = 1min,
             .remaining = 1h};
  }

  Job gate(const std::string& command) {
    auto job = usual;
    job.folder = root / cat("attempts/", ++attempts_);
    write_file(Path(job.folder) / attempt_file::socket, "");
    job.commands = {command};
    return job;
  }

  Job agent(const std::string& command) {
    auto job = gate("");
    job.agent = {.name = cat(command_agent), .options = {.command = command}};
    return job;
  }

  bool passes(const Job& job, std::optional<Standby> standby = std::nullopt) {
    Leash leash(daemon_, job);
    return perform(job, leash, std::move(standby)).seen.ending == Ending::normal;
  }

  std::optional<Standby> prepare_for_an_agent() {
    auto forecast = agent("");
    forecast.folder = slot.ahead();
    Leash leash(daemon_, forecast);
    return prepare_slot(forecast, leash, lock_slot(slot));
  }

  /// From outside, so only a look at every file can find it.
  void plant_a_file() const { write_file(slot.tree() / "planted", ""); }

  /// Whether the agent after a tidy one gets its worktree without such a look.
  bool trusts_a_tidy_agents_worktree() {
    EXPECT_TRUE(passes(agent(tidy_work)));
    plant_a_file();
    EXPECT_TRUE(passes(agent("test ! -e new")));
    return fs::exists(slot.tree() / "planted");
  }

  static constexpr const char* tidy_work =
      "echo new > new; git add -A; git commit -qm Work; touch -d tomorrow .git/index";
  Scratch root;
  Slot slot{root / "slots/1"};
  Job usual;

 private:
  std::pair<Fd, Fd> stream_ = make_stream_pair();
  Channel daemon_{stream_.first.get(), stream_.first.get()};
  int attempts_ = 0;
};

TEST_F(SlotTrust, WhatWasSeenOfATidyAgentsWorkServesTheNextAgent) { EXPECT_TRUE(trusts_a_tidy_agents_worktree()); }

TEST_F(SlotTrust, NotWhenSomethingCouldWriteLater) {
  const auto plain = usual;
  usual.setup_cmd = "sleep 100 &";
  EXPECT_FALSE(trusts_a_tidy_agents_worktree());
  usual = plain;
  usual.teardown_cmd = "true";
  EXPECT_FALSE(trusts_a_tidy_agents_worktree());
  usual = plain;
  usual.sandbox.reset();
  EXPECT_FALSE(trusts_a_tidy_agents_worktree());
}

TEST_F(SlotTrust, NeverAGateNorTheAgentAfterIt) {
  ASSERT_TRUE(passes(agent(tidy_work)));
  plant_a_file();
  EXPECT_TRUE(passes(gate("test ! -e planted && touch litter")));
  EXPECT_TRUE(passes(agent("test ! -e litter")));
}

TEST_F(SlotTrust, APreparedWorktreeServesAnAgent) {
  auto standby = prepare_for_an_agent();
  plant_a_file();
  EXPECT_TRUE(passes(agent("test -e planted"), std::move(standby)));
}

TEST_F(SlotTrust, AGateTakesNeitherTheFilesNorTheSandboxThatWaitedForAnAgent) {
  auto standby = prepare_for_an_agent();
  ASSERT_TRUE(standby);
  plant_a_file();
  EXPECT_TRUE(
      passes(gate("test ! -e planted && ! grep -e /socket -e /scratch /proc/self/mountinfo"), std::move(standby)));
}

TEST_F(SlotTrust, NothingIsHeldAfterACheckoutThatCouldRunATasksCode) {
  usual.repository.config["filter.own.smudge"] = "sh tools/smudge";
  EXPECT_FALSE(prepare_for_an_agent());
  EXPECT_TRUE(try_to_lock(slot.lock()));
}

}  // namespace
}  // namespace afk
