#include "worker/cell.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "common/error.hpp"

namespace afk {
namespace {

constexpr Duration grace = 5s;
constexpr Duration linger_after_result = 10s;
// A busy disk can hold git up for a moment, and to give up on it could cost an attempt.
constexpr Duration shortest_stall = 10s;
// A pipe holds at most a megabyte, so this many reads empty it of what an ended command wrote.
constexpr int reads_to_drain = 40;

Fd input_file(const std::string& bytes) {
  return bytes.empty() ? open_file("/dev/null", O_RDONLY) : file_holding(bytes);
}

/// Decides when a running command has had its time.
class Clocks {
 public:
  explicit Clocks(const Supervised& command) : command_(command) {}

  void heard_output() { last_output_ = since_boot(); }

  [[nodiscard]] Duration next_check() const {
    auto next = std::min(started_ + command_.timeout, last_output_ + quiet_limit());
    return command_.meanwhile ? std::min(next, since_boot() + 100ms) : next;
  }

  [[nodiscard]] std::optional<Fate> verdict(const std::string& called_off) const {
    const auto now = since_boot();
    const bool overtime = now >= started_ + command_.timeout;
    const bool silent = now >= last_output_ + quiet_limit();
    const bool interrupted = command_.interruptible && !called_off.empty();
    if (auto why = command_.is_over_its_share ? command_.is_over_its_share() : std::nullopt; why && !has_finished()) {
      return Fate{.cut_off = Ending::out_of_share, .why = std::move(*why)};
    }
    if (!overtime && !silent && !interrupted) return std::nullopt;
    if (has_finished()) return Fate{};
    if (interrupted) return Fate{.cut_off = Ending::interrupted, .why = called_off};
    return Fate{.cut_off = Ending::timed_out,
                .why = overtime ? cat("timed out after ", format_duration(command_.timeout))
                                : cat("no output for ", format_duration(command_.idle_timeout))};
  }

 private:
  [[nodiscard]] bool has_finished() const { return command_.reader != nullptr && command_.reader->has_finished(); }
  [[nodiscard]] Duration quiet_limit() const { return has_finished() ? linger_after_result : command_.idle_timeout; }

  const Supervised& command_;
  Duration started_ = since_boot();
  Duration last_output_ = started_;
};

}  // namespace

Cell::Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_with_errno("cannot make a pipe");
  read_end = Fd(ends[0]);
  write_end = Fd(ends[1]);
  fcntl(read_end.get(), F_SETFL, O_NONBLOCK);
}

Cell::Cell(Enclosure& enclosure, Path worktree, Duration idle_timeout, Leash& leash, Log& log)
    : enclosure_(enclosure),
      worktree_(std::move(worktree)),
      stall_limit_(std::max(idle_timeout, shortest_stall)),
      leash_(leash),
      log_(log) {
  enclosure_.await_start();
}

Fate Cell::supervise(const Supervised& command) {
  const auto& standard_output = command.reader != nullptr ? events_ : output_;
  enclosure_.send({Order::run, command.argv, command.environment, command.folder.empty() ? worktree_ : command.folder},
                  {input_file(command.input).get(), standard_output.write_end.get(), output_.write_end.get()});
  return await(command);
}

Output Cell::run(const Command& command, bool interruptible) {
  const auto input = input_file(command.input);
  const auto out = anonymous_file();
  const auto err = anonymous_file();
  enclosure_.send({Order::run, command.argv, command.environment, command.folder, 0, stall_limit_},
                  {command.input_fd >= 0 ? command.input_fd : input.get(),
                   command.output_fd >= 0 ? command.output_fd : out.get(), err.get()});
  const Supervised clocks{.timeout = command.limit, .idle_timeout = command.limit, .interruptible = interruptible};
  const auto fate = capture([&] { return await(clocks); });
  if (!fate || !fate->status) fail(join(command.argv, " "), ": ", fate ? fate->why : fate.error().what());
  return {*fate->status, read_back(out), read_back(err)};
}

bool Cell::spare_survivors() { return enclosure_.ask({Order::spare}) > 0; }

void Cell::sweep() { enclosure_.ask({Order::sweep}); }

Fate Cell::await(const Supervised& command) {
  Clocks clocks(command);
  std::optional<Fate> cut;
  auto kill_at = Duration::max();
  while (true) {
    if (!cut && (cut = clocks.verdict(leash_.called_off()))) {
      enclosure_.send({.order = Order::signal, .signal = SIGINT});
      kill_at = since_boot() + grace;
    } else if (since_boot() >= kill_at) {
      enclosure_.send({.order = Order::signal, .signal = SIGKILL});
      kill_at = since_boot() + grace;
    }
    const auto ready = leash_.wait({enclosure_.descriptor(), output_.read_end.get(), events_.read_end.get()},
                                   cut ? kill_at : clocks.next_check());
    if (ready[0]) break;
    if (pump(command.reader)) clocks.heard_output();
    if (command.meanwhile) command.meanwhile();
  }
  const int status = enclosure_.receive_status();
  // Never until the end of the pipe: a grandchild may hold it open, or write to it for ever.
  for (int reads = 0; reads < reads_to_drain && pump(command.reader);) ++reads;
  return cut.value_or(Fate{.status = status});
}

bool Cell::pump(AgentReader* reader) {
  std::array<char, 32768> buffer;  // NOLINT(*-member-init): filled by read
  bool moved = false;
  for (const auto* pipe : {&events_, &output_}) {
    const auto count = read(pipe->read_end.get(), buffer.data(), buffer.size());
    if (count <= 0) continue;
    const std::string_view bytes(buffer.data(), static_cast<std::size_t>(count));
    if (pipe == &output_ && reader != nullptr) reader->overhear(bytes);
    pipe == &events_&& reader != nullptr ? log_.write(reader->feed(bytes)) : log_.write(bytes);
    moved = true;
  }
  return moved;
}

}  // namespace afk
