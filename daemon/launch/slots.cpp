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
      return std::tuple(last.readiness != Readiness::preparing, last.commit == job.commit,
                        last.was_an_agents == job.agent.has_value(), last.readiness);
    };
    const auto best = std::ranges::max_element(free_, {}, fit);
    slot = std::move(*best);
    free_.erase(best);
  }
  write_file(record, slot);
  last_uses_[slot] = {job.commit, job.agent.has_value()};
  return slot;
}

std::vector<Slots::Claim> Slots::claim_for(const Outlook& outlook, int most) {
  std::vector<Claim> claims;
  const auto claim = [&](const std::string& slot) {
    auto lock = try_lock_slot({slot});
    if (!lock) return;
    claims.push_back({slot, std::move(lock)});
    last_uses_[slot] = {.commit = outlook.commit, .was_an_agents = true, .readiness = Readiness::preparing};
  };
  const auto is_prepared = [&](const std::string& slot) { return last_uses_[slot].readiness == Readiness::prepared; };
  const auto lacking =
      std::min<std::ptrdiff_t>(outlook.spare_worktrees - std::ranges::count_if(free_, is_prepared), most);
  for (const auto& slot : free_) {
    if (std::ssize(claims) < lacking && !is_prepared(slot)) claim(slot);
  }
  while (std::ssize(claims) < lacking && std::ssize(free_) < outlook.spare_worktrees)
    claim(free_.emplace_back(make_one()));
  if (outlook.fresh_worktree && kept_fresh_.empty()) claim(kept_fresh_ = make_one());
  return claims;
}

void Slots::note_prepared(const std::string& slot) {
  // Unless a job has been given it meanwhile.
  if (auto& use = last_uses_[slot]; use.readiness == Readiness::preparing) use.readiness = Readiness::prepared;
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
