#pragma once

// One run of a project's gate on its base, as a session would make it, with no session.

#include "app/daemon.hpp"
#include "launch/crew.hpp"

namespace afk {

/// Blocks, and refuses what a run would. The job has no commands yet. The caller must hold the project's reservation.
Job prepare_trial(const Path& project, const Settings& settings, const Variables& caller, const Places& places,
                  bool is_here = true);

/// The same behind a launcher, which is also asked for what its share of a night needs. With no `commands`, only that.
Job prepare_trial_on(Posting posting, const Path& project, const Settings& settings, const Variables& caller,
                     const Places& places, Strings commands);

struct TrialOutcome {
  Observation seen;
  Duration took{};

  [[nodiscard]] bool passed() const { return seen.ending == Ending::normal; }
  /// How it went, and for a failure the lines that say why.
  [[nodiscard]] std::string account() const;
};

/// Ends early if the caller goes away. Leaves nothing behind.
class Trial {
 public:
  Trial(Daemon& daemon, CallPtr call, Job job, std::function<void(TrialOutcome)> done);

 private:
  void watch_caller();
  void clear_up(Observation seen);

  Daemon& daemon_;
  CallPtr call_;
  Path folder_;
  std::function<void(TrialOutcome)> done_;
  Duration started_;
  Crew crew_;
  Alarm alarm_;
};

}  // namespace afk
