#include "remote/host.hpp"

#include <unistd.h>

#include <csignal>

#include "common/codec.hpp"
#include "launch/worker_process.hpp"
#include "proto/channel.hpp"
#include "proto/message.hpp"
#include "proto/transport.hpp"
#include "remote/lodging.hpp"
#include "remote/relay.hpp"
#include "worker/keeper.hpp"
#include "worker/log.hpp"

namespace afk {
namespace {

// A worker that was killed is followed by one that saves what it left.
constexpr int most_workers_for_a_job = 5;

class Host {
 public:
  void serve() {
    // A login's greeting may have left a line open.
    std::ignore = write_all(STDOUT_FILENO, "\n");
    wire_.send("hello", {{"version", version()}, {"host", host_name()}});
    wire_.expect_beats(Machine().silence_timeout);
    const auto served = capture([&] {
      take_job();
      deliver(work());
    });
    if (!served) wire_.send("refusal", {{"why", served.error().what()}});
    // Some launchers drop what is still on its way when their command ends, so the courier hangs up first.
    std::ignore = capture([&] {
      wire_.flush();
      while (!is_evicted()) wire_.poll({signals_.get()});
    });
  }

 private:
  [[nodiscard]] bool is_evicted() const { return wait_readable({signals_.get()}, 0ms)[0]; }
  [[nodiscard]] Path folder() { return lodging_->job().folder; }

  /// One turn of the wire, before there is any work to save.
  std::optional<Dispatch> listen() {
    if (is_evicted()) fail("the worker was told to end");
    return wire_.poll({signals_.get()});
  }

  Json await(std::string_view method) {
    while (true) {
      auto message = listen();
      if (message && message->method == method) return std::move(message->params);
      if (message && message->method == "file" && lodging_)
        store_piece(message->params, folder() / Path(text_at(message->params, "name")).filename(), cargo_file::largest);
    }
  }

  void take_job() {
    auto consignment = decode<Consignment>(await("prepare"));
    wire_.expect_beats(consignment.job.posting.value().machine.silence_timeout);
    wire_.meanwhile([&] { lodging_.emplace(std::move(consignment)); });
    while (!lodging_->may_stock()) listen();
    wire_.send("wants", encode(lodging_->inventory()));
    const auto order = await("run");
    set_remaining(order);
    tips_ = decode<Strings>(member(order, "tips"));
    if (lodging_->is_salvage()) return;
    wire_.meanwhile([&] { lodging_->stock(tips_); });
    while (!is_interrupted_ && !lodging_->may_run()) {
      if (const auto message = listen()) obey(*message);
    }
    Log(folder() / attempt_file::log, {}).begin_section("afkd: on " + host_name());
    if (lodging_->job().agent) relay_.emplace(wire_, listen_on(folder() / attempt_file::socket));
  }

  void set_remaining(const Json& params) {
    deadline_ = since_boot() + decode<Duration>(member(params, "ms"));
    if (!lodging_->is_salvage()) write_deadline(folder(), deadline_);
  }

  void obey(const Dispatch& message) {
    if (message.method == "interrupt") is_interrupted_ = true;
    if (message.method == "remaining") set_remaining(message.params);
    if (message.method == "call" && relay_) relay_->take(message.params);
  }

  JobResult work() {
    auto job = lodging_->job();
    job.posting.reset();
    // It must not outlive this process: nobody could stop it then.
    job.ends_with_the_daemon = true;
    is_interrupted_ = is_interrupted_ || lodging_->is_salvage();
    for (int started = 0; started < most_workers_for_a_job; ++started) {
      job.remaining = is_interrupted_ ? 0ms : deadline_ - since_boot();
      if (is_interrupted_) fs::remove(folder() / attempt_file::deadline);
      if (auto result = attend(job)) return std::move(*result);
    }
    fail("afk-worker keeps ending without a result");
  }

  std::optional<JobResult> attend(const Job& job) {
    auto [pid, stream] = start_worker();
    Channel worker(stream.get(), stream.get());
    worker.send(run_request(job));
    for (bool was_told = false; !wait_readable({stream.get()}, 0ms)[0];) {
      if (is_connected_) is_connected_ = capture([&, end = stream.get()] { keep_in_touch(end); }).has_value();
      if (!is_connected_ || is_evicted()) is_interrupted_ = true;
      if (is_interrupted_ && !std::exchange(was_told, true))
        worker.send(make_notification("interrupt", Json::object()));
      if (!is_connected_) wait_readable({stream.get()}, longest_duration);
    }
    const auto reply = worker.receive();
    reap(pid);
    end_descendants({launchers_own_.begin(), launchers_own_.end()});
    return reply ? std::optional(read_worker_reply(*reply)) : std::nullopt;
  }

  void keep_in_touch(int worker) {
    auto watched = relay_ ? relay_->descriptors() : std::vector<int>{};
    watched.push_back(worker);
    if (const auto message = wire_.poll(watched)) obey(*message);
    if (relay_) relay_->pump();
    send_news();
  }

  void send_news() {
    log_sent_ = wire_.send_file(attempt_file::log, folder() / attempt_file::log, log_sent_);
    auto usage = parse_json(read_file_if_any(folder() / attempt_file::usage).value_or(""));
    if (usage && *usage != usage_sent_) wire_.send("usage", usage_sent_ = std::move(*usage));
    if (prompt_sent_ == 0 || has_ended_)
      prompt_sent_ = wire_.send_file(attempt_file::prompt, folder() / attempt_file::prompt, prompt_sent_);
  }

  void deliver(JobResult result) {
    has_ended_ = true;
    if (result.shipment) {
      const auto packed = capture([&] { wire_.meanwhile([&] { lodging_->repack(*result.shipment, tips_); }); });
      if (!packed) {
        result.shipment.reset();
        result.seen.ending = Ending::broken;
        result.seen.kept_at = folder();
        result.seen.detail = cat("its result was not accepted (", packed.error().what(), "); see ", result.seen.kept_at,
                                 " on ", host_name());
      }
    }
    send_news();
    wire_.send_file(cargo_file::work, folder() / cargo_file::work);
    std::error_code none;
    for (const auto& file : fs::directory_iterator(folder() / attempt_file::lfs, none))
      wire_.send_file(cat(attempt_file::lfs, '/', file.path().filename().string()), file.path());
    // Its slot and its turn at the gate are free before the daemon hears of the end, and sends the next job.
    lodging_.reset();
    wire_.send("result", {{"result", encode(result)}, {"evicted", is_evicted()}});
  }

  /// Such as a filter that its script put on our input.
  std::vector<pid_t> launchers_own_ = own_children();
  Fd signals_ = watch_signals({SIGTERM, SIGINT, SIGHUP});
  Wire wire_{STDIN_FILENO, STDOUT_FILENO};
  std::optional<Lodging> lodging_;
  std::optional<Relay> relay_;
  Strings tips_;
  Duration deadline_{};
  bool is_connected_ = true;
  bool is_interrupted_ = false;
  bool has_ended_ = false;
  std::int64_t log_sent_ = 0;
  std::int64_t prompt_sent_ = 0;
  Json usage_sent_;
};

}  // namespace

void host_one_job() {
  become_keeper_of_descendants();
  Host().serve();
}

}  // namespace afk
