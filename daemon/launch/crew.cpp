#include "launch/crew.hpp"

#include <fcntl.h>

#include "common/system.hpp"
#include "launch/worker_process.hpp"
#include "proto/message.hpp"
#include "worker/slot.hpp"

namespace afk {
namespace {

// A worker that was killed is followed by one that saves what it left.
constexpr int most_launches = 5;

JobResult broken(std::string cause) { return {.seen = {.ending = Ending::broken, .detail = std::move(cause)}}; }

}  // namespace

struct Crew::Hand {
  Job job;
  Done done;
  /// When the session's time runs out, on the since_boot clock.
  Duration deadline{};
  int launches = 0;
  bool interrupted = false;
  std::unique_ptr<Stream> stream;
  std::optional<JobResult> result;
  /// The end of its output and its exit, in either order.
  int signs_awaited = 0;
};

Crew::Crew(Loop& loop, Path slots) : loop_(loop), slots_(std::move(slots)) {}

Crew::~Crew() = default;

void Crew::start(EffectId id, Job job, bool fresh_worktree, Done done) {
  auto& hand = *(hands_[id] = std::make_unique<Hand>(Hand{std::move(job), std::move(done)}));
  hand.deadline = since_boot() + hand.job.remaining;
  hand.interrupted = interrupted_early_.contains(id);
  // The machine that it goes to has slots of its own.
  if (hand.job.posting) return launch(id);
  if (const auto slot = capture([&] { return slots_.choose(hand.job, fresh_worktree); })) {
    hand.job.slot = *slot;
    hand.job.environment["AFK_WORKTREE"] = Slot{*slot}.tree();
    launch(id);
  } else {
    loop_.post([done = hand.done, result = broken(slot.error().what())] { done(result); });
  }
}

void Crew::prepare(Job job, bool is_kept_fresh) {
  // If it fails, the slot's first job does the checkout, and reports what is wrong.
  std::ignore = capture([&] {
    const auto [slot, lock] = slots_.add_prepared(job.commit, is_kept_fresh);
    job.slot = job.folder = slot;
    job.seed.clear();
    job.is_a_trial = true;
    job.revival.clear();
    auto [pid, ours] = start_worker(lock.get());
    loop_.when_ended(pid, [](int) {});
    preparers_.emplace_back(std::make_unique<Stream>(loop_, std::move(ours), Stream::Limits{}))
        ->send(frame(prepare_request(job)));
  });
}

void Crew::launch(EffectId id) {
  auto& hand = *hands_.at(id);
  const auto started = capture([&] {
    auto [pid, ours] = start_worker();
    hand.stream = std::make_unique<Stream>(loop_, std::move(ours), Stream::Limits{});
    loop_.when_ended(pid, [this, id](int) { on_sign_of_exit(id); });
  });
  if (!started) return loop_.post([done = hand.done, result = broken(started.error().what())] { done(result); });

  ++hand.launches;
  hand.signs_awaited = 2;
  hand.job.remaining = hand.deadline - since_boot();
  hand.stream->read(
      {.on_line =
           [&hand](const std::string& line) { hand.result = read_worker_reply(parse_json(line).value_or(Json())); },
       .on_end = [this, id](bool) { on_sign_of_exit(id); }});
  hand.stream->send(frame(run_request(hand.job)));
  if (hand.interrupted) interrupt(id);
}

void Crew::on_sign_of_exit(EffectId id) {
  auto& hand = *hands_.at(id);
  if (--hand.signs_awaited > 0) return;
  hand.stream.reset();
  if (!hand.result && hand.launches < most_launches) return launch(id);
  std::exchange(hand.done, nullptr)(hand.result.value_or(broken("afk-worker keeps ending without a result")));
}

void Crew::interrupt(EffectId id) {
  const auto found = hands_.find(id);
  if (found == hands_.end()) {
    interrupted_early_.insert(id);
    return;
  }
  auto& hand = *found->second;
  hand.interrupted = true;
  if (hand.stream) hand.stream->send(frame(make_notification("interrupt", Json::object())));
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
  // A slot whose worker never answered may still hold work.
  if (hand && hand.mapped()->result && !hand.mapped()->job.posting) slots_.give_back(hand.mapped()->job.slot);
}

}  // namespace afk
