#pragma once

#include <functional>
#include <map>
#include <memory>

#include "launch/slots.hpp"
#include "launch/worker.hpp"
#include "model/outlook.hpp"

namespace afk {

/// Cleans and checks out worktrees, and starts their sandboxes, before the jobs that will want them. It runs none of
/// the project's commands.
class Groundwork {
 public:
  struct Brief {
    std::function<Outlook()> outlook;
    std::function<Job(const std::string& commit, Purpose purpose)> forecast;
  };

  using Prepared = std::function<void(const std::string& slot)>;

  Groundwork(Loop& loop, Slots& slots, Brief brief, Prepared on_prepared);

  /// A moment after the session's first job, which all the others wait for and which should not share its cores yet.
  void begin_behind_the_first();
  /// A job has started or ended. Short jobs that follow each other quickly put the work off, as it would only slow
  /// them.
  void note_change(Duration age_of_the_oldest_job);
  [[nodiscard]] bool is_preparing(const std::string& slot) const { return preparers_.contains(slot); }
  /// The worker that prepared the slot, if one did. It may hold the slot's lock, so it must get the next job there.
  std::shared_ptr<Worker> take_standby(const std::string& slot);

 private:
  void begin_when_it_suits();
  void begin();
  void prepare(Job job, const Slots::Claim& claim);

  Loop& loop_;
  Slots& slots_;
  Brief brief_;
  Prepared on_prepared_;
  /// By slot.
  std::map<std::string, std::shared_ptr<Worker>> preparers_;
  std::map<std::string, std::shared_ptr<Worker>> standbys_;
  bool are_jobs_long_ = false;
  bool is_due_soon_ = false;
  Duration last_took_{};
  Alarm due_;
};

}  // namespace afk
