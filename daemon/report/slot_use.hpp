#pragma once

#include "common/json.hpp"
#include "model/session.hpp"

namespace afk {

/// "busy 82% of the time; idle for blockers 12%, the integration 6%". Empty before any time has passed.
std::string describe_slot_use(const SlotUse& use);
Json slot_use_json(const SlotUse& use);

}  // namespace afk
