#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "launch/crew.hpp"
#include "model/event.hpp"

namespace afk {

/// Gives each job to one of a session's machines, and to another if that one will not take it. Otherwise like Crew.
class Fleet {
 public:
  /// `tell` hears where each attempt goes, and of launchers in trouble. `usual` is the environment that every job
  /// starts from.
  Fleet(Loop& loop, Path slots, const std::vector<Posting>& postings, Variables usual, std::function<void(Event)> tell);

  /// Under an earlier daemon, it has run an attempt of this session.
  void vouch_for(const std::string& machine);
  void start(EffectId id, Job job, bool fresh_worktree, Crew::Done done);
  void interrupt(EffectId id);
  /// Only when every job runs here.
  void work_ahead(Groundwork::Brief brief) {
    if (berths_.empty()) crew_.work_ahead(std::move(brief));
  }
  void prepare_now() { crew_.prepare_now(); }
  void dismiss_idle_workers() { crew_.dismiss_idle_workers(); }
  void set_remaining(Duration remaining);
  void release(EffectId id);

 private:
  struct Berth {
    Posting posting;
    int strikes = 0;
    Duration back_at{};
    /// It has taken a job, or at least queued one, so it is worth waiting for.
    bool has_answered = false;
  };

  struct Voyage {
    Job job;
    bool fresh_worktree = false;
    Crew::Done done;
    Duration deadline{};
    Berth* berth = nullptr;
    /// Why each launcher would not take it, by name.
    Variables refusals;
  };

  void place_waiting();
  [[nodiscard]] int load_of(const Berth& berth, bool only_gates) const;
  [[nodiscard]] bool has_room(const Berth& berth, const Job& job) const;
  [[nodiscard]] bool is_hopeless(const Voyage& voyage) const;
  void send(EffectId id, Berth& berth);
  void on_result(EffectId id, JobResult result);
  void strike(Berth& berth, const std::string& cause);
  void finish(EffectId id, JobResult result);

  Loop& loop_;
  Crew crew_;
  std::vector<Berth> berths_;
  Variables usual_;
  std::function<void(Event)> tell_;
  std::map<EffectId, Voyage> voyages_;
  std::set<EffectId> interrupted_;
  Alarm alarm_;
};

}  // namespace afk
