#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "launch/groundwork.hpp"
#include "launch/slots.hpp"
#include "launch/worker.hpp"
#include "worker/job.hpp"

namespace afk {

/// The workers of one session, and the worktrees that they take turns in.
class Crew {
 public:
  using Done = std::function<void(JobResult)>;

  Crew(Loop& loop, Path slots);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  Crew(Crew&&) = delete;
  Crew& operator=(Crew&&) = delete;
  ~Crew();

  /// Calls `done` once, later. A job that an earlier daemon started gets its old slot, and is adopted.
  void start(EffectId id, Job job, bool fresh_worktree, Done done);
  void interrupt(EffectId id);
  /// Before the first job. The folders are those of the attempts that an earlier daemon left unfinished.
  void take_over(const std::vector<Path>& unfinished) { slots_.take_over(unfinished); }
  /// From now on, worktrees are prepared ahead of the jobs.
  void work_ahead(Groundwork::Brief brief);
  /// Without waiting for a quiet moment.
  void prepare_now();
  /// For good. Also those that only prepare.
  void dismiss_idle_workers();
  void set_remaining(Duration remaining);
  /// Lets another job have the slot. Only for an attempt whose end is on record: until then it may be the only copy.
  void release(EffectId id);

 private:
  struct Hand;

  void plan_groundwork();
  std::shared_ptr<Worker> hire(bool must_be_new);
  void stop_awaiting(const std::string& slot);
  void launch(EffectId id);
  void on_answer(EffectId id, std::optional<JobResult> result);

  Loop& loop_;
  Slots slots_;
  std::optional<Groundwork> groundwork_;
  /// They wait for another job, and meanwhile start the daemon again if it dies.
  std::vector<std::shared_ptr<Worker>> idle_;
  /// By slot, the jobs that wait for the worker which is preparing it.
  std::map<std::string, EffectId> awaiting_;
  bool is_winding_up_ = false;
  /// While their jobs were still being made.
  std::set<EffectId> interrupted_early_;
  std::map<EffectId, std::unique_ptr<Hand>> hands_;
};

}  // namespace afk
