#include "worker/keeper.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <optional>
#include <utility>

#include "common/codec.hpp"
#include "common/process.hpp"
#include "proto/channel.hpp"
#include "proto/transport.hpp"

namespace afk {
namespace {

bool has_children() {
  siginfo_t ignored{};
  return waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/// The idle clock of a command that prints nothing while it works.
class StallClock {
 public:
  StallClock(pid_t group, Duration limit) : group_(group), limit_(limit) {}

  [[nodiscard]] Duration until_next_look() const { return last_look_ + limit_ / looks - since_boot(); }
  [[nodiscard]] bool has_run_out() const { return idle_looks_ >= looks; }
  [[nodiscard]] std::string complaint() const { return cat("it did nothing for ", format_duration(limit_)); }

  void look_if_due() {
    if (until_next_look() > 0ms) return;
    last_look_ = since_boot();
    const auto effort = effort_of_group(group_);
    idle_looks_ = std::exchange(effort_, effort) == effort ? idle_looks_ + 1 : 0;
    if (has_run_out()) kill(-group_, SIGKILL);
  }

 private:
  static constexpr int looks = 4;

  pid_t group_;
  Duration limit_;
  Duration last_look_ = since_boot();
  std::uint64_t effort_ = 0;
  int idle_looks_ = 0;
};

class Keeper {
 public:
  void serve() {
    become_keeper_of_descendants();
    const auto child_ended = watch_signals({SIGCHLD});
    channel_.send({{"status", 0}});
    while (true) {
      const auto ready =
          wait_readable({STDIN_FILENO, child_ended.get()}, stall_ ? stall_->until_next_look() : longest_duration);
      if (stall_ && !ready[1]) stall_->look_if_due();
      if (ready[1]) {
        take_signal(child_ended.get());
        collect_the_dead();
      }
      if (!ready[0]) continue;
      const auto files = receive_descriptors(STDIN_FILENO);
      if (files.empty()) return;
      const auto request = from_text<KeeperRequest>(read_back(files[0]));
      if (const auto obeyed = capture([&] { obey(request, files); }); !obeyed)
        channel_.send({{"error", obeyed.error().what()}});
    }
  }

 private:
  void collect_the_dead() {
    int raw = 0;
    for (auto pid = waitpid(-1, &raw, WNOHANG); pid > 0; pid = waitpid(-1, &raw, WNOHANG)) {
      spared_.erase(pid);
      if (pid != running_) continue;
      running_ = 0;
      const auto stall = std::exchange(stall_, std::nullopt);
      channel_.send(stall && stall->has_run_out() ? Json{{"error", stall->complaint()}}
                                                  : Json{{"status", status_from_wait(raw)}});
    }
  }

  void obey(const KeeperRequest& request, const std::vector<Fd>& files) {
    switch (request.order) {
      case Order::run:
        return start(request, files);
      case Order::signal:
        if (running_ != 0) kill(-running_, request.signal);
        return;
      case Order::spare:
        for (const auto child : own_children()) spared_.insert(child);
        channel_.send({{"status", spared_.size()}});
        return;
      case Order::sweep:
        end_descendants(spared_);
        break;
      case Order::link:
        fs::create_directories(Path(request.folder).parent_path());
        fs::create_directory_symlink(request.argv.at(0), request.folder);
        break;
    }
    channel_.send({{"status", 0}});
  }

  void start(const KeeperRequest& request, const std::vector<Fd>& files) {
    Launch launch{request.argv,
                  request.environment,
                  request.folder,
                  {files.at(1).get(), files.at(2).get(), files.at(3).get()},
                  false};
    const auto program = find_program(request.argv.front(), value_of(request.environment, "PATH"));
    if (!program)
      fail(request.argv.front(), " is not on PATH, or the sandbox hides what it links to (see SANDBOX_READABLE)");
    launch.argv.front() = program->string();
    running_ = spawn(launch);
    if (request.stall_limit) stall_.emplace(running_, *request.stall_limit);
  }

  Channel channel_{STDIN_FILENO, STDIN_FILENO};
  pid_t running_ = 0;
  std::optional<StallClock> stall_;
  std::set<pid_t> spared_;
};

}  // namespace

void keep() {
  const auto served = capture([] { Keeper().serve(); });
  if (!served) std::ignore = write_all(STDERR_FILENO, cat(served.error().what(), '\n'));
  end_descendants({});
  _exit(served ? 0 : 1);
}

void end_descendants(const std::set<pid_t>& spared) {
  // Only children are killed: their ids cannot be reused until they are reaped here. Their own children then become
  // ours, and go in the next round.
  while (has_children()) {
    auto doomed = own_children();
    std::erase_if(doomed, [&](pid_t child) { return spared.contains(child) || kill(child, SIGKILL) != 0; });
    if (doomed.empty()) return;
    for (const auto child : doomed) reap(child);
  }
}

}  // namespace afk
