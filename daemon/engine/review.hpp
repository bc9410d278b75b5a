#pragma once

#include "engine/turn.hpp"

namespace afk {

void on(Turn& turn, const FindingFiled& event);
/// Turns a reviewer's run into an approval, findings for an earlier stage, another round, or a doubt.
void rule_on_verdict(Turn& turn, const Stage& stage, Attempt& attempt);
/// Whether the attempt ended normally with the stage's claim as its last line.
bool has_claimed(const Stage& stage, const Attempt& attempt);

}  // namespace afk
