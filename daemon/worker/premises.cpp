#include "worker/premises.hpp"

#include <utility>

#include "common/error.hpp"
#include "worker/layout.hpp"
#include "worker/leftovers.hpp"
#include "worker/quarters.hpp"
#include "worker/sandbox.hpp"

namespace afk {

Premises::Premises(const Job& job, const SetupStock& stock, Fd lock)
    : job_(job),
      stock_(stock),
      slot_{job.slot},
      lock_(std::move(lock)),
      known_leftovers_(take_note_of_leftovers(slot_)) {}

Premises::Premises(const Job& job, const SetupStock& stock, Standby standby)
    : Premises(job, stock, std::move(standby.lock)) {
  waiting_.emplace(std::move(standby.sandbox));
  known_leftovers_ = {.remains = Remains::whole};
}

std::unique_ptr<Enclosure> Premises::enclose() {
  if (auto waiting = std::exchange(waiting_, std::nullopt)) {
    waiting->give_folders_to(job_);
    auto enclosure = waiting->take_for(job_, mounts());
    // Where a setting shows the login's own file, a running sandbox has a mount point in its place.
    if (enclosure && capture([&] { hand_over_login(job_); })) return enclosure;
  }
  renew_folders();
  if (!job_.sandbox) return std::make_unique<Enclosure>(Strings{}, lock_.get());
  hand_over_login(job_);
  return std::make_unique<Enclosure>(sandbox_command(job_.sandbox->program, mounts()), lock_.get());
}

WaitingSandbox Premises::enclose_ahead() {
  renew_folders();
  return {job_, mounts(), lock_.get()};
}

Remains Premises::clean(Bin& bin) {
  // A gate looks at every file, whatever is known of them. With no sandbox, any agent could have written here since.
  const bool is_known = job_.agent && job_.sandbox && known_leftovers_;
  const auto left =
      is_known && clear_away(*known_leftovers_, slot_, bin) ? known_leftovers_->remains : scrub_worktree(job_, bin);
  bin.start_emptying();
  renew_git_directory(job_, left);
  return left;
}

void Premises::renew_folders() const {
  if (job_.agent) lay_out(slot_.scratch(), {});
  if (job_.sandbox) renew_quarters(job_);
}

std::vector<Mount> Premises::mounts() const {
  auto all = mounts_for(job_);
  stock_.extend(all);
  return all;
}

}  // namespace afk
