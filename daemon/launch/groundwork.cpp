#include "launch/groundwork.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "common/error.hpp"
#include "common/system.hpp"
#include "launch/worker_process.hpp"
#include "worker/slot.hpp"

namespace afk {
namespace {

// More checkouts at once would only slow the jobs beside them.
constexpr int most_prepared_at_once = 8;
constexpr Duration shortest_lull = 500ms;
// Beside a job that takes this many times as long, a preparation is no burden.
constexpr int long_job_factor = 4;
constexpr Duration head_start = 30ms;

}  // namespace

Groundwork::Groundwork(Loop& loop, Slots& slots, Brief brief, Prepared on_prepared)
    : loop_(loop), slots_(slots), brief_(std::move(brief)), on_prepared_(std::move(on_prepared)), due_(loop, [this] {
        begin();
      }) {}

void Groundwork::begin_behind_the_first() { due_.ring_in(head_start); }

void Groundwork::note_change(Duration age_of_the_oldest_job) {
  are_jobs_long_ = age_of_the_oldest_job > std::max(shortest_lull, long_job_factor * last_took_);
  begin_when_it_suits();
}

std::shared_ptr<Worker> Groundwork::take_standby(const std::string& slot) {
  auto found = standbys_.extract(slot);
  return found ? std::move(found.mapped()) : nullptr;
}

void Groundwork::begin_when_it_suits() {
  // With many agents no moment is quiet, however long each of them works.
  if (std::exchange(is_due_soon_, are_jobs_long_) && are_jobs_long_) return;
  // A lull that is shorter than the last preparation is no sign that the next would be done in time.
  due_.ring_in(are_jobs_long_ ? head_start : std::max(shortest_lull, last_took_));
}

void Groundwork::begin() {
  is_due_soon_ = false;
  if (!preparers_.empty()) return;
  // If it fails, a slot's next job does the checkout, and reports what is wrong.
  std::ignore = capture([&] {
    const auto outlook = brief_.outlook();
    for (const auto& claim : slots_.claim_for(outlook, most_prepared_at_once))
      prepare(brief_.forecast(outlook.commit, claim.purpose), claim);
  });
}

void Groundwork::prepare(Job job, const Slots::Claim& claim) {
  job.slot = claim.slot;
  job.folder = Slot{claim.slot}.ahead();
  // Several run side by side already.
  job.repository.config["checkout.workers"] = "1";
  job.ends_with_the_daemon = true;
  auto worker = Worker::start(loop_, claim.lock.get());
  worker->ask(prepare_request(job), [this, slot = claim.slot, began = since_boot()](const auto&) {
    standbys_[slot] = std::move(preparers_.extract(slot).mapped());
    slots_.note_prepared(slot);
    last_took_ = since_boot() - began;
    if (preparers_.empty()) begin_when_it_suits();
    on_prepared_(slot);
  });
  preparers_[claim.slot] = std::move(worker);
}

}  // namespace afk
