#pragma once

#include <deque>
#include <memory>

#include "loop/loop.hpp"
#include "model/event.hpp"
#include "model/state.hpp"

namespace afk {

class Forge;

/// Performs a session's effects on its forge: one at a time, as forges ask, and so that they hold up no other work.
class Publisher {
 public:
  Publisher(Loop& loop, const State& state, const Variables& caller, std::function<void(Event)> answer);

  /// For a Publish, an AskCi or a Ship.
  void perform(EffectId id);

 private:
  /// What is left to do off the loop, with all that it needs from the state.
  std::function<Event()> prepare(EffectId id);
  void start_the_next();

  Loop& loop_;
  const State& state_;
  const Variables& caller_;
  std::function<void(Event)> answer_;
  std::shared_ptr<Forge> forge_;
  /// The first is under way.
  std::deque<EffectId> queue_;
};

}  // namespace afk
