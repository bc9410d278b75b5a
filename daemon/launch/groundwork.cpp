#include "launch/groundwork.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "common/error.hpp"
#include "common/system.hpp"
#include "launch/worker_process.hpp"

namespace afk {
namespace {

// More checkouts at once would only slow the jobs beside them.
constexpr int most_prepared_at_once = 8;
constexpr Duration shortest_lull = 500ms;
constexpr Duration longest_quick_job = 3s;
constexpr Duration head_start = 30ms;

}  // namespace

Groundwork::Groundwork(Loop& loop, Slots& slots, Brief brief)
    : loop_(loop), slots_(slots), brief_(std::move(brief)), quiet_(loop, [this] {
        is_due_ = false;
        begin();
      }) {}

void Groundwork::begin_behind_the_first() { begin_in(head_start); }

void Groundwork::note_change(Duration age_of_the_oldest_job) {
  // With many agents no moment is quiet, however long each of them works.
  const bool are_jobs_long = age_of_the_oldest_job > std::max(longest_quick_job, 2 * last_took_);
  if (!is_due_ || !are_jobs_long) begin_in(lull());
}

void Groundwork::begin_in(Duration delay) {
  is_due_ = true;
  quiet_.ring_in(delay);
}

Duration Groundwork::lull() const { return std::max(shortest_lull, last_took_); }

void Groundwork::begin() {
  if (!preparers_.empty()) return;
  // If it fails, a slot's next job does the checkout, and reports what is wrong.
  std::ignore = capture([&] {
    const auto outlook = brief_.outlook();
    const auto job = brief_.job_at(outlook.commit);
    for (auto& claim : slots_.claim_for(outlook, most_prepared_at_once)) prepare(job, std::move(claim));
  });
}

void Groundwork::prepare(Job job, Slots::Claim claim) {
  job.slot = job.folder = claim.slot;
  // Several run side by side already.
  job.repository.config["checkout.workers"] = "1";
  job.ends_with_the_daemon = true;
  auto worker = Worker::start(loop_, claim.lock.get());
  worker->ask(prepare_request(job), [this, slot = claim.slot, began = since_boot()](const auto&) {
    slots_.note_prepared(slot);
    preparers_.erase(slot);
    last_took_ = since_boot() - began;
    if (preparers_.empty()) begin_in(lull());
  });
  preparers_[claim.slot] = std::move(worker);
}

}  // namespace afk
