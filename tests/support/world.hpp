#pragma once

#include "common/json.hpp"
#include "common/process.hpp"
#include "support/child.hpp"
#include "support/scratch.hpp"

namespace afk {

/// What a command printed with --json.
struct Report {
  int code = 0;
  Json json;

  [[nodiscard]] const Json& task(const std::string& id) const;
  [[nodiscard]] std::string branch(const std::string& id) const { return text_at(task(id), "branch"); }
  [[nodiscard]] std::string reason(const std::string& id) const { return text_at(task(id), "reason"); }
  /// "a:proven b:failed".
  [[nodiscard]] std::string states() const;
  [[nodiscard]] std::string verdict() const { return text_at(json["integration"], "state"); }
  [[nodiscard]] std::string integration_branch() const { return text_at(json["integration"], "branch"); }
};

std::ostream& operator<<(std::ostream& out, const Report& report);

/// A home, a repository and a daemon of the test's own, driven through the real programs.
///
/// The gate fails while a file named BROKEN exists. The agent is a shell script: for each task and stage it runs what
/// the test gave it, and otherwise commits TASK.txt or approves. It has these to hand:
///   $S        a folder that it shares with the test
///   commit    commits everything
///   work      commits TASK.txt
///   first     true on the first call for this task and stage
///   hang      notes that it has got this far, and never returns
///   pause     notes the same, and returns once the test calls release
class World : public Test {
 public:
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  World(World&&) = delete;
  World& operator=(World&&) = delete;
  ~World() override = default;

 protected:
  World();
  void TearDown() override;

  /// In the repository. Throws when it fails; returns its trimmed output.
  std::string sh(const std::string& script) const;  // NOLINT(*-nodiscard)
  void commit(const Variables& files) const;
  [[nodiscard]] Strings files_in(const std::string& revision) const;

  void task(const std::string& id, const std::string& does = "", const std::string& lines = "") const;
  /// `id` may be "any".
  void script(const std::string& id, const std::string& stage, const std::string& does) const;
  /// The tasks for which the agent was started, in order.
  [[nodiscard]] Strings launches(const std::string& stage = "implement") const;
  [[nodiscard]] std::string prompt(const std::string& id, const std::string& stage, int attempt) const;
  /// A file that the agent wrote in $S.
  [[nodiscard]] std::string noted(const std::string& name) const;
  /// Waits until the task's agent is in `hang` or `pause`.
  void await_agent(const std::string& id) const;
  void release(const std::string& id) const;

  [[nodiscard]] Command ctl_command(Strings arguments, std::string input = "") const;
  Output ctl(Strings arguments, std::string input = "") const;  // NOLINT(*-nodiscard)
  [[nodiscard]] Report report(Strings arguments = {"report"}) const;
  void save_settings() const;
  /// These save the settings, then run the tasks folder.
  Report run(const Strings& options = {}) const;  // NOLINT(*-nodiscard)
  [[nodiscard]] Output try_run(const Strings& options = {}) const;
  void detach(const Strings& options = {}) const;

  [[nodiscard]] pid_t daemon_pid() const;
  void crash_daemon() const;
  /// The processes that `hang` started, and those of $S/sleep.
  [[nodiscard]] std::vector<pid_t> sleepers() const;
  /// Those whose command line holds the text.
  static std::vector<pid_t> processes_naming(const std::string& text);

  Scratch root;
  Path home = root / "home";
  Path repo = root / "repo";
  Path tasks = root / "tasks";
  Path shared = root / "shared";
  Path state = root / "state";
  Path programs = own_folder();
  Variables env;
  Variables settings;
  /// Words put before afkctl and sh.
  Strings prefix;
};

bool is_alive(pid_t pid);

}  // namespace afk
