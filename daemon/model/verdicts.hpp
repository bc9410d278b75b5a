#pragma once

// The runs behind a task's state, for reports and for reviewers.

#include "model/state.hpp"

namespace afk {

/// The latest run of each gate and review on the task's present tree, in their order.
std::vector<const Attempt*> verdicts_on(const State& state, const Task& task);
/// The gate run that decided the task's latest evidence; 0 when there is none.
EffectId last_gate_of(const State& state, const Task& task);
/// "gate: `make test` on tree 3f2a1b9c0: exit 0 in 4.2s".
std::string describe_run(const Attempt& run);
/// "with the changed source files spoiled".
std::string_view purpose_of(Subject subject);

}  // namespace afk
