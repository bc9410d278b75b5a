#pragma once

#include "engine/turn.hpp"

namespace afk {

void on(Turn& turn, const FindingFiled& event);
/// Turns a reviewer's run into an approval, findings for an earlier stage, another round, or a doubt.
void rule_on_verdict(Turn& turn, const Stage& stage, Attempt& attempt);
/// The serious remarks that the stage has filed since it was last ruled on, also in runs that were cut off.
std::vector<Remark> take_blocking_remarks(Task& task, const std::string& stage);

/// Puts another task's remark before this one's reviewer.
void keep_remark(Task& task, const Remark& remark);
/// `usual_owner` gets it unless it names another.
Finding finding_from(const Remark& remark, const std::string& finder, const std::string& usual_owner);
/// Whether the attempt ended normally with the stage's claim as its last line.
bool has_claimed(const Stage& stage, const Attempt& attempt);

}  // namespace afk
