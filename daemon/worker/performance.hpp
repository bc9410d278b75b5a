#pragma once

#include "worker/job.hpp"
#include "worker/leash.hpp"

namespace afk {

/// Runs the job in its slot: checkout, set-up, the agent or the gate, the snapshot, tear-down.
///
/// If its agent has already worked there, under a worker that was killed, this only saves what it left.
JobResult perform(const Job& job, Leash& leash);

/// Only cleans the slot and checks the job's commit out. Its lock is already held.
void prepare_slot(const Job& job, Leash& leash, int slot_lock);

}  // namespace afk
