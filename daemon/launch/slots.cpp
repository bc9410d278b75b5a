#include "launch/slots.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "common/text.hpp"
#include "launch/bulk_removal.hpp"
#include "worker/slot.hpp"

namespace afk {

Slots::Slots(Path folder) : folder_(std::move(folder)) {
  std::error_code none_yet;
  for (const auto& slot : fs::directory_iterator(folder_, none_yet)) {
    made_ = std::max(made_, parse_integer(slot.path().filename().string()).value_or(0));
  }
}

std::string Slots::choose(const Job& job, bool fresh_worktree) {
  const auto record = Path(job.folder) / "slot";
  if (auto earlier = read_file_if_any(record).value_or(""); !earlier.empty()) return earlier;
  std::string slot;
  if (fresh_worktree && !kept_fresh_.empty()) {
    slot = std::exchange(kept_fresh_, "");
  } else if (fresh_worktree || free_.empty()) {
    slot = make_one();
  } else {
    // One at the same commit needs no checkout. Agents mostly start from the same one, so gates leave them theirs.
    const auto fit = [&](const std::string& free) {
      const auto& last = last_uses_[free];
      return std::tuple(last.is_ready, last.commit == job.commit, last.was_an_agents == job.agent.has_value());
    };
    const auto best = std::ranges::max_element(free_, {}, fit);
    slot = std::move(*best);
    free_.erase(best);
  }
  write_file(record, slot);
  last_uses_[slot] = {job.commit, job.agent.has_value()};
  return slot;
}

std::pair<std::string, Fd> Slots::add_prepared(const std::string& commit, bool is_kept_fresh) {
  auto slot = make_one();
  auto lock = lock_slot({slot});
  (is_kept_fresh ? kept_fresh_ : free_.emplace_back()) = slot;
  last_uses_[slot] = {.commit = commit, .was_an_agents = true, .is_ready = false};
  return {std::move(slot), std::move(lock)};
}

std::string Slots::make_one() {
  const auto slot = folder_ / std::to_string(++made_);
  fs::create_directories(slot);
  return slot;
}

void remove_slots(const Path& slots) {
  std::error_code none;
  for (const auto& entry : fs::directory_iterator(slots, none)) {
    if (!entry.is_directory()) continue;
    const Slot slot{entry.path()};
    // A worker may still be preparing it.
    if (fs::exists(slot.lock())) lock_slot(slot);
    const Path attempt = read_file_if_any(slot.occupant()).value_or("");
    if (attempt.empty() || fs::exists(attempt / attempt_file::result)) continue;
    fs::rename(slot.tree(), attempt / attempt_file::worktree);
    fs::remove(slot.occupant());
  }
  remove_in_bulk(slots);
}

}  // namespace afk
