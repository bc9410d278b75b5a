#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>

#include "launch/slots.hpp"
#include "loop/stream.hpp"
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
  /// Checks the job's commit out in a new worktree, for a later job to find. Runs none of its commands.
  void prepare(Job job, bool is_kept_fresh);
  void stop_preparing() { preparers_.clear(); }
  void set_remaining(Duration remaining);
  /// Lets another job have the slot. Only for an attempt whose end is on record: until then it may be the only copy.
  void release(EffectId id);

 private:
  struct Hand;

  void launch(EffectId id);
  void on_sign_of_exit(EffectId id);

  Loop& loop_;
  Slots slots_;
  /// Each ends when its stream is closed.
  std::vector<std::unique_ptr<Stream>> preparers_;
  /// While their jobs were still being made.
  std::set<EffectId> interrupted_early_;
  std::map<EffectId, std::unique_ptr<Hand>> hands_;
};

}  // namespace afk
