#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "model/event.hpp"
#include "model/outlook.hpp"
#include "model/state.hpp"

namespace afk {

struct Board;

/// One line of progress, for whoever is watching.
struct News {
  Time at;
  std::string task;
  std::string text;
};

/// What must follow from one event. Store `changes` first; only then act on the rest.
struct Step {
  Changes changes;
  /// Keys of State::pending.
  std::vector<EffectId> perform;
  std::vector<EffectId> interrupt;
  /// Questions that are no longer pending.
  std::vector<std::size_t> decided;
  std::vector<News> news;
};

/// Decides everything about one session. It does no I/O and reads no clock.
class Engine {
 public:
  explicit Engine(State state);
  Engine(Engine&&) noexcept;
  Engine& operator=(Engine&&) noexcept;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  /// The first event must be Opened. An answer to an effect that is not pending changes nothing.
  Step step(const Event& event, Time now);
  /// When it next needs a TimePassed.
  [[nodiscard]] std::optional<Time> wake_at() const;
  [[nodiscard]] Outlook outlook() const;
  /// Holds every task that may replace checks, or is a pull request from outside. It lasts as long as the engine.
  [[nodiscard]] const std::set<std::size_t>& standard_setters() const;
  [[nodiscard]] const State& state() const { return state_; }
  /// No question expires before then.
  void listen_until(Time time);
  /// These two are stored with the next step, so that they cost no write of their own.
  void hear_from_agent(Time now, bool is_tick);
  void set_clock(ClockAnchor anchor) { state_.session.clock = std::move(anchor); }

 private:
  State state_;
  std::unique_ptr<Board> board_;
};

}  // namespace afk
