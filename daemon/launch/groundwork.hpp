#pragma once

#include <functional>
#include <map>
#include <memory>

#include "launch/slots.hpp"
#include "launch/worker.hpp"
#include "model/outlook.hpp"

namespace afk {

/// Cleans and checks out worktrees before the jobs that will want them. It runs none of the project's commands.
class Groundwork {
 public:
  struct Brief {
    std::function<Outlook()> outlook;
    /// With no commands and no slot.
    std::function<Job(const std::string& commit)> job_at;
  };

  Groundwork(Loop& loop, Slots& slots, Brief brief);

  /// A moment after the session's first job, which all the others wait for and which should not share its cores yet.
  void begin_behind_the_first();
  /// A job has started or ended. Short jobs that follow each other quickly put the work off, as it would only slow
  /// them.
  void note_change(Duration age_of_the_oldest_job);

 private:
  void begin_in(Duration delay);
  /// A lull that is shorter than the last preparation is no sign that the next would be done in time.
  [[nodiscard]] Duration lull() const;
  void begin();
  void prepare(Job job, Slots::Claim claim);

  Loop& loop_;
  Slots& slots_;
  Brief brief_;
  /// By slot.
  std::map<std::string, std::shared_ptr<Worker>> preparers_;
  bool is_due_ = false;
  Duration last_took_{};
  Alarm quiet_;
};

}  // namespace afk
