#pragma once

#include "model/state.hpp"

namespace afk {

/// The one rule: the first stage whose evidence is missing or stale. Null when there is none.
const Stage* next_stage(const Charter& charter, const Task& task);
const std::vector<Stage>& stages_of(const Charter& charter, const Task& task);
const Stage& stage_named(const Charter& charter, const Task& task, const std::string& name);
/// The stage's latest evidence, if it passed and still applies to the task's tree.
const Evidence* fresh_evidence(const Charter& charter, const Task& task, const Stage& stage);

/// Hands a finding to its owner, whose evidence it voids.
void add_finding(Task& task, Finding finding);
/// "`make test` and `./check`".
std::string quote_commands(const Strings& commands);

}  // namespace afk
