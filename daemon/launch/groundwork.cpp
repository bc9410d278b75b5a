#include "launch/groundwork.hpp"

#include <tuple>
#include <utility>

#include "common/error.hpp"
#include "launch/worker_process.hpp"

namespace afk {
namespace {

// More checkouts at once would only slow the jobs beside them.
constexpr int most_prepared_at_once = 8;
constexpr Duration quiet_before_preparing = 500ms;
constexpr Duration head_start = 30ms;

}  // namespace

Groundwork::Groundwork(Loop& loop, Slots& slots, Brief brief)
    : loop_(loop), slots_(slots), brief_(std::move(brief)), quiet_(loop, [this] {
        is_due_ = false;
        begin();
      }) {}

void Groundwork::begin_behind_the_first() {
  is_due_ = true;
  quiet_.ring_in(head_start);
}

void Groundwork::begin_when_quiet() {
  is_due_ = true;
  quiet_.ring_in(quiet_before_preparing);
}

void Groundwork::begin_soon() {
  if (!is_due_) begin_when_quiet();
}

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
  worker->ask(prepare_request(job), [this, slot = claim.slot](const auto&) {
    slots_.note_prepared(slot);
    preparers_.erase(slot);
    if (preparers_.empty()) begin_when_quiet();
  });
  preparers_[claim.slot] = std::move(worker);
}

}  // namespace afk
