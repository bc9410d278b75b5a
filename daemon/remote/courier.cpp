#include "remote/courier.hpp"

#include <fcntl.h>

#include <algorithm>
#include <functional>
#include <random>
#include <set>

#include "common/codec.hpp"
#include "common/redact.hpp"
#include "proto/message.hpp"
#include "remote/consignment.hpp"
#include "remote/customs.hpp"
#include "remote/freight.hpp"
#include "remote/launcher.hpp"
#include "remote/relay.hpp"
#include "worker/tab.hpp"

namespace afk {
namespace {

// Once a job is called off: for a host to answer at all, and for one that is at work to save it and send it.
constexpr Duration last_call = 10s;
constexpr Duration longest_farewell = 5min;
constexpr Duration longest_pause_between_calls = 30s;

/// On disk from before an agent may start.
struct Ticket {
  std::string name;
  std::string host;
  std::string depot;
  /// What its work is packed against.
  Strings tips;
};
AFK_FIELDS(Ticket, name, host, depot, tips)

std::optional<Ticket> ticket_in(const Path& folder) {
  const auto text = read_file_if_any(folder / attempt_file::ticket);
  return text ? std::optional(from_text<Ticket>(*text)) : std::nullopt;
}

std::string short_name(const std::string& text) { return cat(std::hash<std::string>()(text)); }

class Courier {
 public:
  Courier(const Job& job, Leash& leash)
      : job_(job),
        folder_(job.folder),
        machine_(job.posting->machine),
        leash_(leash),
        vault_(job.repository.vault, job.posting->environment),
        ticket_(ticket_in(folder_)) {}

  JobResult run() && {
    auto result = ticket_ ? Result<JobResult>(std::unexpected(Error(Exit::needs_person, "its courier was killed")))
                          : capture([&] { return visit(); });
    if (result) return std::move(*result);
    const std::string cause = result.error().what();
    if (ticket_) return salvage(cause);
    // No agent has started, and a gate can simply be run again.
    for (const auto* name : {attempt_file::log, cargo_file::objects, cargo_file::seed, cargo_file::lfs})
      fs::remove(folder_ / name);
    if (!leash_.called_off().empty()) return {{.ending = Ending::interrupted, .detail = leash_.called_off()}};
    return {.seen = {.detail = cause}, .fault = is_within_reach_ ? LauncherFault::queued : LauncherFault::refused};
  }

 private:
  JobResult salvage(const std::string& cause) {
    give_up_at_ = since_boot() + machine_.reconnect_timeout;
    std::string hindrance;
    for (Duration pause = 1s;; pause = std::min(2 * pause, longest_pause_between_calls)) {
      auto result = capture([&] { return visit(); });
      if (result) {
        // Being cut off can look like failing, and says nothing of the work.
        if (result->seen.ending != Ending::normal && result->seen.ending != Ending::out_of_share)
          excuse(*result, cat(machine_.name, " was cut off (", cause, ')'));
        return std::move(*result);
      }
      hindrance = result.error().what();
      if (since_boot() + pause > *give_up_at_ || !leash_.called_off().empty()) break;
      leash_.wait({}, since_boot() + pause);
    }
    JobResult lost{{.ending = Ending::interrupted, .usage = with_whole_share(Tab(job_).recall(), *job_.agent)}};
    lost.seen.kept_at = cat(ticket_->host, ':', ticket_->depot, " (or as a pack in ../attempts/", ticket_->name,
                            "), branch ", saved_branch(ticket_->name));
    excuse(lost, cat(machine_.name, " was lost (", cause, "; then ", hindrance, "). What it could save is in ",
                     lost.seen.kept_at));
    return lost;
  }

  static void excuse(JobResult& result, std::string why) {
    result.seen.ending = Ending::interrupted;
    result.seen.detail = std::move(why);
    result.fault = LauncherFault::cut;
  }

  /// One run of the launcher.
  JobResult visit() {
    called_off_at_.reset();
    Launcher launcher(*job_.posting);
    Wire wire(launcher.output(), launcher.input());
    try {
      auto result = converse(wire);
      launcher.end(last_call);
      return result;
    } catch (const WireCut& cut) {
      fail(launcher.explain(cut.what()));
    }
  }

  JobResult converse(Wire& wire) {
    const auto host = await_hello(wire);
    wire.expect_beats(machine_.silence_timeout);
    const auto consignment = consign();
    wire.send("prepare", encode(consignment));
    auto inventory = decode<Inventory>(await(wire, "wants"));
    if (!ticket_) {
      Ticket ticket{consignment.ticket, host, one_line(inventory.depot, 400)};
      ticket.tips = send_what_is_new(wire, std::move(inventory));
      tips_ = ticket.tips;
      if (job_.agent) replace_file(folder_ / attempt_file::ticket, to_text(ticket_.emplace(std::move(ticket))));
    }
    wire.send("run", {{"tips", ticket_ ? ticket_->tips : tips_}, {"ms", leash_.remaining().count()}});
    is_within_reach_ = true;
    return follow(wire, host);
  }

  /// Returns the name of the machine that answered.
  std::string await_hello(Wire& wire) {
    const auto started = since_boot();
    const auto limit =
        give_up_at_ ? std::max(*give_up_at_ - started, machine_.silence_timeout) : machine_.queue_timeout;
    wire.on_wait = [&] {
      heed_the_leash(ticket_ ? last_call : 0ms);
      if (since_boot() < started + limit) return;
      is_within_reach_ = true;
      fail("no worker started within ", format_duration(limit));
    };
    const auto hello = await(wire, "hello");
    wire.on_wait = [this] { heed_the_leash(ticket_ ? longest_farewell : 0ms); };
    if (text_at(hello, "version") != version()) {
      fail("afk-worker there is version ", one_line(text_at(hello, "version"), 40), " and afkd is ", version(),
           ". Install the same on both");
    }
    return one_line(text_at(hello, "host"), 80);
  }

  void heed_the_leash(Duration grace) {
    leash_.wait({}, since_boot());
    if (leash_.called_off().empty()) return;
    if (!called_off_at_) called_off_at_ = since_boot();
    if (since_boot() >= *called_off_at_ + grace) fail(leash_.called_off());
  }

  static void heed_refusal(const Dispatch& message) {
    if (message.method == "refusal") fail(one_line(text_at(message.params, "why"), 600));
  }

  static Json await(Wire& wire, std::string_view method) {
    while (true) {
      auto message = wire.poll();
      if (!message) continue;
      heed_refusal(*message);
      if (message->method == method) return std::move(message->params);
    }
  }

  [[nodiscard]] Consignment consign() const {
    std::random_device random;
    const Path vault = job_.repository.vault;
    Consignment consignment{.job = job_, .shallow = read_file_if_any(vault / "shallow").value_or("")};
    // A history that is cut off elsewhere is another repository.
    consignment.project = cat(vault.stem().string(), '-', short_name(vault.string() + consignment.shallow));
    consignment.ticket = ticket_ ? ticket_->name : cat(folder_.filename().string(), '-', random(), random());
    consignment.is_salvage = ticket_.has_value();
    consignment.session = job_.ends_with_the_daemon ? consignment.ticket : short_name(folder_.parent_path());
    auto& job = consignment.job;
    job.environment = job.revival = job.posting->environment = {};
    job.posting->machine.command.clear();
    job.sandbox.reset();
    if (!job.agent) return consignment;
    job.agent->environment = {};
    job.agent->home = {};
    if (const auto earlier = job.agent->resumption ? ticket_in(job.agent->resumption->folder) : std::nullopt)
      consignment.earlier_ticket = earlier->name;
    return consignment;
  }

  /// Returns the commits that the host then has whole.
  Strings send_what_is_new(Wire& wire, Inventory has) const {
    const auto send = [&](const char* name, const std::function<void(const Path&)>& make) {
      const auto file = folder_ / name;
      wire.meanwhile([&] { make(file); });
      wire.send_file(name, file);
      fs::remove(file);
    };
    std::erase_if(has.commits, [](const std::string& id) { return !is_hex(id, 40); });
    Strings tips{job_.commit};
    if (job_.repository.base != job_.commit) tips.push_back(job_.repository.base);
    wire.meanwhile([&] { tips = vault_.with_submodules(tips); });
    if (!std::ranges::all_of(tips, [&](const std::string& tip) { return holds(has.commits, tip); }))
      send(cargo_file::objects, [&](const Path& file) { vault_.pack(tips, has.commits, file); });
    if (!job_.seed.empty() && !has.has_seed)
      send(cargo_file::seed, [&](const Path& file) { vault_.archive(job_.seed, {"."}, file); });
    auto large = vault_.lfs_objects();
    const std::set<std::string> there(std::from_range, has.lfs_objects);
    std::erase_if(large, [&](const std::string& name) { return there.contains(name); });
    if (!large.empty()) {
      send(cargo_file::lfs,
           [&](const Path& file) { vault_.archive(Path(job_.repository.vault) / "lfs/objects", large, file); });
    }
    return tips;
  }

  JobResult follow(Wire& wire, const std::string& host) {
    Relay relay(wire, folder_ / attempt_file::socket);
    auto deadline = since_boot() + leash_.remaining();
    bool has_interrupted = false;
    wire.on_wait = [&] {
      heed_the_leash(longest_farewell);
      if (!leash_.called_off().empty() && !std::exchange(has_interrupted, true)) wire.send("interrupt");
      if (const auto left = leash_.remaining(); since_boot() + left > deadline + 1s) {
        deadline = since_boot() + left;
        wire.send("remaining", {{"ms", left.count()}});
      }
    };
    fs::remove(folder_ / cargo_file::work);
    // An empty log is never sent.
    open_file(folder_ / attempt_file::log, O_WRONLY | O_CREAT);
    while (true) {
      const auto message = wire.poll(relay.descriptors());
      relay.pump();
      if (!message) continue;
      heed_refusal(*message);
      const auto& [method, params] = *message;
      if (method == "file") admit_piece(params, job_);
      if (method == "call") relay.take(params);
      if (method == "usage") replace_file(folder_ / attempt_file::usage, to_text(admit_usage(params)));
      if (method != "result") continue;
      auto result = admit_result(member(params, "result"), job_, host);
      if (result.seen.ending == Ending::interrupted && has_interrupted) {
        result.seen.detail = leash_.called_off();
      } else if (is_true(params, "evicted")) {
        // An agent can answer the signal with an exit that looks like success.
        excuse(result, cat(machine_.name, " ended its worker"));
      }
      return result;
    }
  }

  const Job& job_;
  Path folder_;
  const Machine& machine_;
  Leash& leash_;
  Depot vault_;
  std::optional<Ticket> ticket_;
  Strings tips_;
  /// It queued the job or began it, so it is not misspelt.
  bool is_within_reach_ = false;
  std::optional<Duration> give_up_at_;
  std::optional<Duration> called_off_at_;
};

}  // namespace

JobResult perform_elsewhere(const Job& job, Leash& leash) {
  auto result = Courier(job, leash).run();
  Redactor redactor;
  redactor.add_from(job.posting->environment);
  result.seen.detail = redactor.clean(result.seen.detail);
  return result;
}

}  // namespace afk
