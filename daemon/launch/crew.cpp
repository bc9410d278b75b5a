#include "launch/crew.hpp"

#include <fcntl.h>

#include "common/system.hpp"
#include "launch/worker_process.hpp"
#include "worker/slot.hpp"

namespace afk {
namespace {

// A worker that was killed is followed by one that saves what it left.
constexpr int most_launches = 5;
constexpr std::size_t most_idle_workers = 4;

JobResult broken(std::string cause) { return {.seen = {.ending = Ending::broken, .detail = std::move(cause)}}; }

}  // namespace

struct Crew::Hand {
  Job job;
  Done done;
  /// When the session's time runs out, on the since_boot clock.
  Duration deadline{};
  Duration started = since_boot();
  int launches = 0;
  bool interrupted = false;
  std::shared_ptr<Worker> worker;
  bool has_answered = false;
};

Crew::Crew(Loop& loop, Path slots) : loop_(loop), slots_(std::move(slots)) {}

Crew::~Crew() = default;

void Crew::start(EffectId id, Job job, bool fresh_worktree, Done done) {
  auto& hand = *(hands_[id] = std::make_unique<Hand>(Hand{std::move(job), std::move(done)}));
  hand.deadline = since_boot() + hand.job.remaining;
  hand.interrupted = interrupted_early_.contains(id);
  plan_groundwork();
  // The machine that it goes to has slots of its own.
  if (hand.job.posting) return launch(id);
  if (const auto slot = capture([&] { return slots_.choose(hand.job, fresh_worktree); })) {
    hand.job.slot = *slot;
    hand.job.environment["AFK_WORKTREE"] = Slot{*slot}.tree();
    if (groundwork_ && groundwork_->is_preparing(*slot) && !hand.interrupted) {
      awaiting_[*slot] = id;
    } else {
      launch(id);
    }
  } else {
    loop_.post([done = hand.done, result = broken(slot.error().what())] { done(result); });
  }
}

void Crew::work_ahead(Groundwork::Brief brief) {
  groundwork_.emplace(loop_, slots_, std::move(brief), [this](const std::string& slot) { stop_awaiting(slot); });
}

void Crew::stop_awaiting(const std::string& slot) {
  if (const auto waiting = awaiting_.extract(slot)) launch(waiting.mapped());
}

void Crew::prepare_now() {
  if (groundwork_) groundwork_->begin_behind_the_first();
}

void Crew::plan_groundwork() {
  if (groundwork_) groundwork_->note_change(hands_.empty() ? 0ms : since_boot() - hands_.begin()->second->started);
}

void Crew::dismiss_idle_workers() {
  is_winding_up_ = true;
  groundwork_.reset();
  idle_.clear();
  for (const auto& [slot, id] : std::exchange(awaiting_, {})) launch(id);
}

std::shared_ptr<Worker> Crew::hire(bool must_be_new) {
  std::erase_if(idle_, [](const auto& worker) { return !worker->is_alive(); });
  if (idle_.empty() || must_be_new) return Worker::start(loop_);
  auto worker = std::move(idle_.back());
  idle_.pop_back();
  return worker;
}

void Crew::launch(EffectId id) {
  auto& hand = *hands_.at(id);
  if (groundwork_) hand.worker = groundwork_->take_standby(hand.job.slot);
  if (!hand.worker || !hand.worker->is_alive()) {
    auto hired = capture([&] { return hire(hand.launches > 0); });
    if (!hired) return loop_.post([done = hand.done, result = broken(hired.error().what())] { done(result); });
    hand.worker = std::move(*hired);
  }
  ++hand.launches;
  hand.job.remaining = hand.deadline - since_boot();
  hand.worker->ask(run_request(hand.job), [this, id](auto result) { on_answer(id, std::move(result)); });
  if (hand.interrupted) interrupt(id);
}

void Crew::on_answer(EffectId id, std::optional<JobResult> result) {
  auto& hand = *hands_.at(id);
  auto worker = std::move(hand.worker);
  if (!result && hand.launches < most_launches) return launch(id);
  hand.has_answered = result.has_value();
  const bool is_fit = result && !hand.interrupted && !hand.job.posting;
  if (is_fit && !is_winding_up_ && idle_.size() < most_idle_workers) idle_.push_back(std::move(worker));
  std::exchange(hand.done, nullptr)(std::move(result).value_or(broken("afk-worker keeps ending without a result")));
}

void Crew::interrupt(EffectId id) {
  const auto found = hands_.find(id);
  if (found == hands_.end()) {
    interrupted_early_.insert(id);
    return;
  }
  auto& hand = *found->second;
  hand.interrupted = true;
  if (hand.worker) {
    hand.worker->interrupt();
  } else if (hand.launches == 0) {
    stop_awaiting(hand.job.slot);
  }
}

void Crew::set_remaining(Duration remaining) {
  for (const auto& [id, hand] : hands_) {
    hand->deadline = since_boot() + remaining;
    std::ignore = capture([&job = hand->job, deadline = hand->deadline] { write_deadline(job.folder, deadline); });
  }
}

void Crew::release(EffectId id) {
  interrupted_early_.erase(id);
  const auto hand = hands_.extract(id);
  if (hand) plan_groundwork();
  // A slot whose worker never answered may still hold work.
  if (hand && hand.mapped()->has_answered && !hand.mapped()->job.posting) slots_.give_back(hand.mapped()->job.slot);
}

}  // namespace afk
