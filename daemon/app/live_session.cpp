#include "app/live_session.hpp"

#include "app/log.hpp"
#include "common/clock.hpp"
#include "common/system.hpp"

namespace afk {
namespace {

// A system clock that is set forward rings no alarm, so it is looked at this often.
constexpr Duration longest_sleep = 1min;
constexpr Duration between_looks_at_the_disk = 1s;
constexpr Duration time_to_catch_up = 8s;
constexpr Duration time_for_last_messages = 2s;
// About a millisecond of rendering, and less of copying.
constexpr std::size_t rows_in_a_turn = 200;

}  // namespace

bool is_small(const State& state) {
  return state.tasks.size() + state.attempts.size() + state.decisions.size() + state.journal.size() < rows_in_a_turn;
}

LiveSession::LiveSession(Services& services, Engine engine, Provisions provisions, Contact contact)
    : services_(services),
      loop_(services.loop),
      engine_(std::move(engine)),
      performer_(
          services.loop, services.places, engine_.state(), std::move(provisions),
          {.answer = [this](const Event& event) { feed(event); },
           .serve = [this](EffectId id, const CallPtr& call) { services_.serve_attempt(shared_from_this(), id, call); },
           .outlook = [this] { return engine_.outlook(); },
           .now = [this] { return now(); },
           .standard_setters = engine_.standard_setters()}),
      messenger_(services.loop, services.bots, engine_.state(), [this](const Event& event) { feed(event); }),
      exporter_(services.places, engine_.state().charter),
      alarm_(services.loop, [this] { feed(TimePassed{}); }),
      has_ended_(!engine_.state().is_active()) {
  messenger_.use(std::move(contact));
  const auto& session = engine_.state().session;
  if (session.clock.boot != boot_id())
    engine_.set_clock({boot_id(), std::max(wall_time(), session.updated) - since_boot()});
}

LiveSession::~LiveSession() {
  if (!is_small(state())) loop_.discard(std::move(engine_));
}

void LiveSession::copy_state(std::function<void(State)> use) {
  go_on_copying(copies_.emplace(copies_.end()), std::move(use));
}

void LiveSession::go_on_copying(std::list<StateCopy>::iterator copy, std::function<void(State)> use) {
  auto whole = copy->advance(state(), rows_in_a_turn);
  if (!whole) {
    return loop_.post([self = shared_from_this(), copy, use = std::move(use)]() mutable {
      self->go_on_copying(copy, std::move(use));
    });
  }
  copies_.erase(copy);
  use(std::move(*whole));
}

Time LiveSession::now() const { return std::max(wall_time(), state().session.clock.boot_time + since_boot()); }

bool LiveSession::is_at_rest() const {
  const bool has_lingered = linger_until_ && since_boot() >= *linger_until_;
  return unrecorded_ == 0 && (state().pending.empty() || (has_lingered && !state().has_work_pending()));
}

void LiveSession::feed(const Event& event, Callback recorded) {
  const auto time = now();
  engine_.set_clock({state().session.clock.boot, time - since_boot()});
  if (state().is_active() && state().charter.driver == Driver::daemon && !std::holds_alternative<HoldSet>(event) &&
      !std::holds_alternative<Opened>(event)) {
    if (auto trouble = disk_trouble(services_.places.state); trouble != state().session.hold)
      feed(HoldSet{std::move(trouble)});
  }
  // An answer that was sent while the daemon was down, or the machine asleep, must get here before its question
  // expires.
  if (const auto away = time - state().session.updated;
      messenger_.bot() != nullptr &&
      (away > 2 * longest_sleep || (away > 1s && std::holds_alternative<Opened>(event)))) {
    engine_.listen_until(time + time_to_catch_up);
  }
  auto step = engine_.step(event, now());
  for (auto& copy : copies_) copy.keep_up(state(), step.changes);
  if (!linger_until_ && (!state().is_active() || std::holds_alternative<Suspended>(event))) {
    linger_until_ = since_boot() + time_for_last_messages;
  }
  if (linger_until_ && since_boot() < *linger_until_ && !state().pending.empty()) {
    alarm_.ring_in(*linger_until_ - since_boot());
  } else if (const auto wake = engine_.wake_at()) {
    alarm_.ring_in(std::min(*wake - time, state().session.hold.empty() ? longest_sleep : between_looks_at_the_disk));
  }
  if (linger_until_ || state().session.ending) performer_.dismiss_idle_workers();
  // These do not wait for the record: they cost no attempt, and a full disk must not keep an agent spending.
  for (const auto id : step.interrupt) performer_.interrupt(id);
  ++unrecorded_;
  auto writes = writes_for(state(), step.changes);
  auto exports = exporter_.prepare(state(), step.changes);
  auto act = [self = shared_from_this(), step = std::move(step), recorded = std::move(recorded)]() mutable {
    --self->unrecorded_;
    if (recorded) recorded();
    self->act_on(step);
  };
  services_.recorder.commit(std::move(writes), std::move(act), std::move(exports));
}

void LiveSession::act_on(const Step& step) {
  for (const auto id : step.changes.effects_answered) performer_.forget(id);
  for (const auto id : step.perform) {
    std::holds_alternative<Notify>(state().pending.at(id)) ? messenger_.send(id) : performer_.perform(id, now());
  }
  for (const auto index : step.decided) messenger_.mark_decided(state().decisions[index]);
  performer_.keep_deadline(state().session.deadline - now());
  for (const auto& news : step.news) log_info(cat(state().charter.id, ' ', news.task, ' ', news.text));
  has_ended_ = has_ended_ || (!state().is_active() && is_at_rest());
  followers_.remove_if([&](const Follower& follower) { return !follower(*this, step.news); });
}

void LiveSession::await(Duration limit, std::function<bool()> is_ready, Callback then) {
  if (limit <= 0ms || is_ready()) return then();
  struct Wait {
    Callback then;
    std::optional<Alarm> alarm;
  };
  auto wait = std::make_shared<Wait>(std::move(then));
  const auto end = [](Wait& ending) {
    if (ending.then) std::exchange(ending.then, nullptr)();
  };
  wait->alarm.emplace(services_.loop, [end, &ending = *wait] { end(ending); }).ring_in(limit);
  follow([end, wait, is_ready = std::move(is_ready)](const LiveSession&, const std::vector<News>&) {
    if (wait->then && is_ready()) end(*wait);
    return static_cast<bool>(wait->then);
  });
}

}  // namespace afk
