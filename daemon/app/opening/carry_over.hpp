#pragma once

#include <map>

#include "app/opening/forge_view.hpp"
#include "git/git.hpp"
#include "store/store.hpp"

namespace afk {

/// By fingerprint, the earlier work that this session can stand on: it is in the vault, and its base is under ours.
/// `view` is null without a forge.
std::map<std::string, Precedent> carry_over(Store& store, const Git& checkout, ForgeView* view, Charter& charter,
                                            const std::vector<Task>& tasks);

/// Sets the weights of the tasks by how long their agents took before. One that has never run gets the mean.
void weigh_by_history(Store& store, const std::string& project, std::vector<Task>& tasks);

}  // namespace afk
