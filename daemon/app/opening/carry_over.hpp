#pragma once

#include <map>

#include "app/opening/forge_view.hpp"
#include "app/opening/track_record.hpp"
#include "git/git.hpp"

namespace afk {

/// By fingerprint, the earlier work that this session can stand on: it is in the vault, and its base is under ours.
/// `view` is null without a forge.
std::map<std::string, Precedent> carry_over(TrackRecord& record, const Git& checkout, ForgeView* view, Charter& charter,
                                            const std::vector<Task>& tasks);

}  // namespace afk
