#pragma once

#include <functional>
#include <future>
#include <memory>

#include "app/inspector.hpp"
#include "app/publisher.hpp"
#include "launch/fleet.hpp"
#include "launch/provisions.hpp"
#include "model/event.hpp"
#include "rpc/server.hpp"

namespace afk {

/// Carries out one session's effects, and answers each with an event.
class Performer {
 public:
  struct Owner {
    std::function<void(Event)> answer;
    /// For a call on the socket of an attempt's agent.
    std::function<void(EffectId, const CallPtr&)> serve;
    std::function<Outlook()> outlook;
    std::function<Time()> now;
    const std::set<std::size_t>& standard_setters;
  };

  Performer(Loop& loop, const Places& places, const State& state, Provisions provisions, Owner owner);

  void perform(EffectId id, Time now);
  void interrupt(EffectId id) { fleet_.interrupt(id); }
  void dismiss_idle_workers() { fleet_.dismiss_idle_workers(); }
  /// The answer is on record.
  void forget(EffectId id);
  /// Tells workers of a deadline that has moved.
  void keep_deadline(Duration remaining);

 private:
  void run_attempt(EffectId id, const RunAttempt& run, Time now);
  void merge_work(EffectId id, const Combine& effect);
  void move_work(EffectId id, const Graft& effect);
  void launch(EffectId id, Result<Job> job);
  void open_socket(EffectId id, Job& job);
  void bring_in(EffectId id, JobResult result);
  [[nodiscard]] Standards standards_for(std::size_t task) const;
  void note_if_clear(const AttemptEnded& ended);
  [[nodiscard]] std::string vault_ref(EffectId id) const;

  /// What work on other threads reads.
  struct Frozen {
    Repository repository;
    Provisions provisions;
  };

  /// The first thread that needs it makes it.
  struct SharedMerge {
    std::vector<Part> parts;
    std::shared_future<Combination> result;
  };

  struct Clearance {
    std::string base;
    std::string commit;
  };

  Loop& loop_;
  const Places& places_;
  const State& state_;
  const std::set<std::size_t>& standard_setters_;
  std::shared_ptr<const Frozen> frozen_;
  std::function<void(Event)> answer_;
  /// Shared with connections, which learn from it that the session is gone.
  std::shared_ptr<std::function<void(EffectId, const CallPtr&)>> serve_;
  Publisher publisher_;
  Fleet fleet_;
  std::map<EffectId, std::unique_ptr<Server>> sockets_;
  /// For export_branches, of which one runs at a time.
  std::shared_ptr<Variables> written_ = std::make_shared<Variables>();
  /// Tasks with the same blockers ask for the same merge, and so does the integration after its rehearsal.
  std::optional<SharedMerge> last_merge_;
  /// By task. Not on record, since another session may know of other secrets.
  std::map<std::size_t, Clearance> clearances_;
  Time deadline_;
  std::vector<std::pair<EffectId, JobResult>> waiting_for_room_;
  Alarm room_;
};

}  // namespace afk
