#pragma once

#include "model/state.hpp"

namespace afk {

/// The one rule: the first stage that applies, and whose evidence is missing or stale. Null when there is none.
const Stage* next_stage(const State& state, const Task& task);
const Pipeline& pipeline_of(const Charter& charter, const Task& task);
/// The first stage that produces a change, which mends what no stage has found. Null for afkd's own two tasks.
const Stage* maker_of(const Charter& charter, const Task& task);
/// The revisions of the documents before the stage.
std::string basis_of(const Charter& charter, const Task& task, const Stage& stage);
const std::vector<Stage>& stages_of(const Charter& charter, const Task& task);
const Stage& stage_named(const Charter& charter, const Task& task, const std::string& name);
/// The stage's latest evidence about the task's tree, if it passed and still applies.
const Evidence* fresh_evidence(const Charter& charter, const Task& task, const Stage& stage);

/// What a gate stage is run on. Empty when the work gives it nothing to do.
Variant subject_of(const State& state, const Task& task, const Stage& stage);
Strings commands_of(const Charter& charter, const Task& task, const Stage& stage);
bool runs_uncached(const Task& task, const Stage& stage);

/// Whether the work passes only with its own version of the gate's scripts.
bool needs_its_own_scripts(const Charter& charter, const Task& task);
/// Whether it passes only with its own tests or build files, which is what a reviewer can vouch for.
bool needs_vouching(const Charter& charter, const Task& task);

/// Hands a finding to its owner, whose evidence it voids.
void add_finding(Task& task, Finding finding);
/// "`make test` and `./check`".
std::string quote_commands(const Strings& commands);

}  // namespace afk
