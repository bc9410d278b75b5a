#pragma once

#include <functional>
#include <memory>

#include "launch/crew.hpp"
#include "launch/provisions.hpp"
#include "model/event.hpp"

namespace afk {

/// Carries out one session's effects, and answers each with an event.
class Performer {
 public:
  Performer(Loop& loop, const Places& places, const State& state, Provisions provisions,
            std::function<void(Event)> answer);

  void perform(EffectId id, Time now);
  void interrupt(EffectId id) { crew_.interrupt(id); }
  /// The answer is on record.
  void forget(EffectId id) { crew_.release(id); }

 private:
  void run_attempt(EffectId id, const RunAttempt& run, Time now);
  void bring_in(EffectId id, JobResult result);
  [[nodiscard]] std::string vault_ref(EffectId id) const;

  /// What work on other threads reads.
  struct Frozen {
    Repository repository;
    Provisions provisions;
  };

  Loop& loop_;
  const Places& places_;
  const State& state_;
  std::shared_ptr<const Frozen> frozen_;
  std::function<void(Event)> answer_;
  Crew crew_;
};

Path worktrees_folder(const Places& places, const std::string& session);

}  // namespace afk
