#include <fcntl.h>
#include <unistd.h>

#include "app/commands/commands.hpp"
#include "app/commands/lookup.hpp"
#include "proof/secrets.hpp"

namespace afk {
namespace {

constexpr std::size_t chunk_size = 65536;
constexpr Duration between_looks_at_a_log = 100ms;

/// Sends a task's logs a chunk at a time, each when the last has left, so that a slow reader costs no memory.
class LogSender : public std::enable_shared_from_this<LogSender> {
 public:
  LogSender(Daemon& daemon, CallPtr call, std::shared_ptr<const State> state, std::size_t task)
      : places_(daemon.places),
        call_(std::move(call)),
        state_(std::move(state)),
        task_(task),
        alarm_(daemon.loop, [this] { std::exchange(while_waiting_, nullptr)->send_more(); }) {}

  void send_more() {
    if (!call_->is_awaited()) return;
    call_->attempt([&] {
      if (const auto text = next_text(); !text.empty()) {
        call_->print(without_secrets(printable(text)));
        call_->when_sent([self = shared_from_this()] { self->send_more(); });
      } else if (call_->flag("follow") && is_in_flight(task().state) &&
                 state_->session.status == SessionStatus::active) {
        while_waiting_ = shared_from_this();
        alarm_.ring_in(between_looks_at_a_log);
      } else {
        call_->reply({.text = cat("== ", task().spec.id, " is ", name_of(task().state), ": ", task().reason, '\n')});
      }
    });
  }

 private:
  [[nodiscard]] const Task& task() const { return state_->tasks[task_]; }

  /// Empty when there is nothing more for now.
  std::string next_text() {
    if (current_ == nullptr) return begin_attempt();
    const bool has_ended = current_->outcome != Outcome::running;
    const Fd log(
        open((places_.attempt(state_->charter.id, current_->id) / attempt_file::log).c_str(), O_RDONLY | O_CLOEXEC));
    auto text = log && lseek(log.get(), offset_, SEEK_SET) >= 0 ? read_all(log.get(), chunk_size) : "";
    // Whole lines where possible, so that no character or escape sequence is cut in two.
    const bool may_go_on = text.size() == chunk_size || (!has_ended && call_->flag("follow"));
    if (may_go_on && (text.contains('\n') || text.size() < chunk_size)) text.resize(text.rfind('\n') + 1);
    offset_ += static_cast<off_t>(text.size());
    if (!text.empty() || !has_ended) return text;
    const auto& ended = *std::exchange(current_, nullptr);
    return cat("-- ", ended.stop_reason, ", after ", format_duration(ended.ended - ended.started),
               ended.files.count == 0 ? "" : cat("; changed ", list_some(ended.files.paths)), "\n\n");
  }

  std::string begin_attempt() {
    for (auto next = state_->attempts.upper_bound(last_seen_); next != state_->attempts.end(); ++next) {
      last_seen_ = next->first;
      if (next->second.task != task_) continue;
      current_ = &next->second;
      offset_ = 0;
      return cat("== ", current_->stage, ' ', current_->number, " at ",
                 format_time(current_->started, "%H:%M:%S", state_->charter.utc_offset), ", from ",
                 short_commit(current_->start_commit), current_->machine.empty() ? "" : ", on ", current_->machine,
                 " (", places_.attempt(state_->charter.id, last_seen_).string(), ")\n");
    }
    return "";
  }

  const Places& places_;
  CallPtr call_;
  std::shared_ptr<const State> state_;
  std::size_t task_;
  Alarm alarm_;
  std::shared_ptr<LogSender> while_waiting_;
  EffectId last_seen_ = 0;
  const Attempt* current_ = nullptr;
  off_t offset_ = 0;
};

}  // namespace

void command::logs(Daemon& daemon, const CallPtr& call) {
  with_task(
      daemon, call,
      [id = call->text("task")](const std::string& session, const Strings& ids) {
        return task_named(session, ids, id);
      },
      [&daemon, call](std::shared_ptr<const State> state, std::size_t task) {
        std::make_shared<LogSender>(daemon, call, std::move(state), task)->send_more();
      });
}

}  // namespace afk
