#include "app/live_session.hpp"

#include "app/log.hpp"
#include "common/clock.hpp"
#include "common/system.hpp"

namespace afk {
namespace {

// A system clock that is set forward rings no alarm, so it is looked at this often.
constexpr Duration longest_sleep = 1min;

}  // namespace

LiveSession::LiveSession(Loop& loop, Recorder& recorder, const Places& places, State state, Provisions provisions)
    : recorder_(recorder),
      engine_(std::move(state)),
      performer_(loop, places, engine_.state(), std::move(provisions), [this](const Event& event) { feed(event); }),
      alarm_(loop, [this] { feed(TimePassed{}); }) {
  const auto& session = engine_.state().session;
  if (session.clock.boot != boot_id())
    engine_.set_clock({boot_id(), std::max(wall_time(), session.updated) - since_boot()});
}

Time LiveSession::now() const { return std::max(wall_time(), state().session.clock.boot_time + since_boot()); }

void LiveSession::feed(const Event& event, Callback recorded) {
  if (state().session.status != SessionStatus::active) {
    if (recorded) recorder_.commit({}, std::move(recorded));
    return;
  }
  const auto time = now();
  engine_.set_clock({state().session.clock.boot, time - since_boot()});
  auto step = engine_.step(event, time);
  if (const auto wake = engine_.wake_at()) alarm_.ring_in(std::min(*wake - time, longest_sleep));
  ++unrecorded_;
  auto writes = writes_for(state(), step.changes);
  recorder_.commit(std::move(writes), [this, step = std::move(step), recorded = std::move(recorded)]() mutable {
    --unrecorded_;
    if (recorded) recorded();
    act_on(step);
  });
}

void LiveSession::act_on(const Step& step) {
  for (const auto id : step.changes.effects_answered) performer_.forget(id);
  for (const auto id : step.perform) performer_.perform(id, now());
  for (const auto id : step.interrupt) performer_.interrupt(id);
  for (const auto& news : step.news) log_info(cat(state().charter.id, ' ', news.task, ' ', news.text));
  followers_.remove_if([&](const Follower& follower) { return !follower(*this, step.news); });
}

}  // namespace afk
