#include "launch/fleet.hpp"

#include <algorithm>

#include "common/system.hpp"
#include "launch/postings.hpp"

namespace afk {
namespace {

constexpr int strikes_before_an_alert = 3;
constexpr Duration longest_rest_of_a_launcher = 5min;

bool can_take(const Machine& machine, const Job& job) { return job.agent ? machine.runs_agents : machine.runs_gates; }

}  // namespace

Fleet::Fleet(Loop& loop, Path slots, const std::vector<Posting>& postings, Variables usual,
             std::function<void(Event)> tell)
    : loop_(loop),
      crew_(loop, std::move(slots)),
      usual_(std::move(usual)),
      tell_(std::move(tell)),
      alarm_(loop, [this] { place_waiting(); }) {
  for (const auto& posting : postings) berths_.push_back({posting});
}

void Fleet::vouch_for(const std::string& machine) {
  for (auto& berth : berths_) berth.has_answered = berth.has_answered || berth.posting.machine.name == machine;
}

void Fleet::start(EffectId id, Job job, bool fresh_worktree, Crew::Done done) {
  if (berths_.empty()) return crew_.start(id, std::move(job), fresh_worktree, std::move(done));
  const auto earlier = read_file_if_any(Path(job.folder) / attempt_file::machine);
  const auto deadline = since_boot() + job.remaining;
  voyages_[id] = {std::move(job), fresh_worktree, std::move(done), deadline};
  for (auto& berth : berths_) {
    if (berth.posting.machine.name == earlier) send(id, berth);
  }
  // Later, so that the jobs of an earlier daemon are all back in their places first.
  alarm_.ring_in(0ms);
}

void Fleet::interrupt(EffectId id) {
  crew_.interrupt(id);
  if (berths_.empty()) return;
  interrupted_.insert(id);
  alarm_.ring_in(0ms);
}

void Fleet::set_remaining(Duration remaining) {
  crew_.set_remaining(remaining);
  for (auto& [id, voyage] : voyages_) voyage.deadline = since_boot() + remaining;
}

void Fleet::release(EffectId id) {
  crew_.release(id);
  interrupted_.erase(id);
}

int Fleet::load_of(const Berth& berth, bool only_gates) const {
  return static_cast<int>(std::ranges::count_if(voyages_, [&](const auto& entry) {
    return entry.second.berth == &berth && !(only_gates && entry.second.job.agent);
  }));
}

bool Fleet::has_room(const Berth& berth, const Job& job) const {
  const auto& machine = berth.posting.machine;
  const bool is_locked = !job.agent && berth.posting.needs.settings.verify_lock && !machine.is_pool;
  return can_take(machine, job) && berth.back_at <= since_boot() && !(is_locked && load_of(berth, true) > 0) &&
         (machine.slots == 0 || load_of(berth, false) < machine.slots);
}

/// A launcher that has never worked is likelier misspelt than away, and a night is not spent waiting for it.
bool Fleet::is_hopeless(const Voyage& voyage) const {
  return std::ranges::all_of(berths_, [&](const Berth& berth) {
    const auto& machine = berth.posting.machine;
    return !can_take(machine, voyage.job) || (!berth.has_answered && voyage.refusals.contains(machine.name));
  });
}

void Fleet::place_waiting() {
  const auto began = since_boot();
  std::vector<EffectId> waiting;
  for (const auto& [id, voyage] : voyages_) {
    if (voyage.berth == nullptr) waiting.push_back(id);
  }
  for (const auto id : waiting) {
    const auto& voyage = voyages_.at(id);
    Berth* best = nullptr;
    // One in trouble is tried only when no other has room.
    const auto rank = [&](const Berth& berth) {
      return std::tuple(voyage.refusals.contains(berth.posting.machine.name), load_of(berth, false), berth.strikes);
    };
    for (auto& berth : berths_) {
      if (has_room(berth, voyage.job) && (best == nullptr || rank(berth) < rank(*best))) best = &berth;
    }
    if (interrupted_.contains(id)) {
      finish(id, {{.ending = Ending::interrupted, .detail = "it was told to stop while it waited for a machine"}});
    } else if (is_hopeless(voyage)) {
      Strings causes;
      for (const auto& [name, cause] : voyage.refusals) causes.push_back(cat(name, ": ", cause));
      finish(id, {{.ending = Ending::broken, .detail = join(causes, "; ")}});
    } else if (best != nullptr) {
      send(id, *best);
    }
  }
  auto next = longest_duration;
  for (const auto& berth : berths_) {
    if (berth.back_at > began) next = std::min(next, berth.back_at - since_boot());
  }
  alarm_.ring_in(std::max(next, 0ms));
}

void Fleet::send(EffectId id, Berth& berth) {
  auto& voyage = voyages_.at(id);
  const auto& machine = berth.posting.machine;
  auto job = voyage.job;
  job.remaining = voyage.deadline - since_boot();
  // Unless this is on disk, a later daemon could start the job a second time elsewhere.
  const auto noted = capture([&] {
    fs::create_directories(job.folder);
    replace_file(Path(job.folder) / attempt_file::machine, machine.name);
  });
  if (!noted) return finish(id, {{.ending = Ending::broken, .detail = noted.error().what()}});
  if (!machine.is_local()) {
    address(job, berth.posting, usual_);
    job.posting->needs.fresh_worktree = voyage.fresh_worktree;
    // With nowhere else to go, giving up would only lose its place in the queue.
    if (std::ranges::count_if(berths_, [&](const Berth& any) { return can_take(any.posting.machine, job); }) == 1)
      job.posting->machine.queue_timeout = longest_duration;
  }
  voyage.berth = &berth;
  crew_.start(id, std::move(job), voyage.fresh_worktree,
              [this, id](JobResult result) { on_result(id, std::move(result)); });
  loop_.post([this, placed = AttemptPlaced{id, machine.name}] { tell_(placed); });
}

void Fleet::on_result(EffectId id, JobResult result) {
  auto& voyage = voyages_.at(id);
  auto& berth = *std::exchange(voyage.berth, nullptr);
  const auto& seen = result.seen;
  berth.has_answered = berth.has_answered || result.fault != LauncherFault::refused;
  const bool is_unfit = seen.ending == Ending::broken || seen.ending == Ending::setup_failed || seen.needs_owner;
  if (result.fault != LauncherFault::none || (is_unfit && !berth.posting.machine.is_local())) {
    strike(berth, seen.detail);
  } else {
    berth.strikes = 0;
  }
  alarm_.ring_in(0ms);
  if (!result.is_void()) return finish(id, std::move(result));
  voyage.refusals[berth.posting.machine.name] = seen.detail;
  crew_.release(id);
  std::error_code sent_there_again;
  fs::remove(Path(voyage.job.folder) / attempt_file::machine, sent_there_again);
}

void Fleet::strike(Berth& berth, const std::string& cause) {
  // Jobs that were there side by side all report the same trouble.
  if (berth.back_at > since_boot()) return;
  const auto rest =
      std::min<Duration>(1s * (1U << static_cast<unsigned>(std::min(berth.strikes++, 10))), longest_rest_of_a_launcher);
  berth.back_at = since_boot() + rest;
  const auto& name = berth.posting.machine.name;
  loop_.post(
      [this, failed = LauncherFailed{name, cause, rest, berth.strikes >= strikes_before_an_alert}] { tell_(failed); });
}

void Fleet::finish(EffectId id, JobResult result) {
  loop_.post([done = std::move(voyages_.extract(id).mapped().done), result = std::move(result)]() mutable {
    done(std::move(result));
  });
}

}  // namespace afk
