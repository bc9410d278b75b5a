#pragma once

#include "worker/job.hpp"
#include "worker/leash.hpp"
#include "worker/standby.hpp"

namespace afk {

/// Runs the job in its slot: checkout, set-up, the agent or the gate, the snapshot, tear-down.
///
/// If its agent has already worked there, under a worker that was killed, this only saves what it left.
JobResult perform(const Job& job, Leash& leash, std::optional<Standby> standby);

/// Only cleans the slot and checks the job's commit out. Nothing is held where a task's code could have had a hand in
/// the slot: with no sandbox, or with a git filter other than LFS.
std::optional<Standby> prepare_slot(const Job& forecast, Leash& leash, Fd slot_lock);

}  // namespace afk
