#include "launch/slots.hpp"

#include <algorithm>
#include <limits>
#include <set>
#include <tuple>
#include <utility>

#include "common/text.hpp"
#include "launch/bulk_removal.hpp"
#include "worker/slot.hpp"

namespace afk {

namespace {

/// Left free by worktrees that are made ahead, besides room for two more checkouts.
constexpr std::int64_t bytes_left_for_builds = std::int64_t{2} << 30U;

Path slot_record(const Path& attempt) { return attempt / attempt_file::slot; }

}  // namespace

Slots::Slots(Path folder) : folder_(std::move(folder)) {
  std::error_code none_yet;
  for (const auto& slot : fs::directory_iterator(folder_, none_yet)) {
    made_ = std::max(made_, parse_integer(slot.path().filename().string()).value_or(0));
  }
}

void Slots::take_over(const std::vector<Path>& unfinished) {
  std::set<std::string> taken;
  for (const auto& attempt : unfinished) taken.insert(read_file_if_any(slot_record(attempt)).value_or(""));
  for (auto number = made_; number > 0; --number) {
    const Slot slot{folder_ / std::to_string(number)};
    if (taken.contains(slot.root) || !fs::exists(slot.root)) continue;
    if (kept_fresh_.empty() && fs::exists(slot.kept_fresh())) {
      kept_fresh_ = slot.root;
    } else {
      give_back(slot.root);
    }
  }
}

void Slots::give_back(std::string slot) {
  if (unsaved_attempt({slot}).empty()) free_.insert(free_.begin(), std::move(slot));
}

std::string Slots::choose(const Job& job, bool fresh_worktree) {
  const auto record = slot_record(job.folder);
  if (auto earlier = read_file_if_any(record).value_or(""); !earlier.empty()) return earlier;
  std::string slot;
  if (fresh_worktree && !kept_fresh_.empty()) {
    slot = std::exchange(kept_fresh_, "");
    fs::remove(Slot{slot}.kept_fresh());
  } else if (fresh_worktree || free_.empty()) {
    slot = make_one();
  } else {
    // One at the same commit needs no checkout. Agents mostly start from the same one, so gates leave them theirs.
    const auto fit = [&](const std::string& free) {
      const auto& last = last_uses_[free];
      const bool is_its_kind = last.was_an_agents == job.agent.has_value();
      const bool is_prepared = last.readiness == Readiness::prepared;
      return std::tuple(last.readiness != Readiness::preparing, is_prepared && is_its_kind,
                        is_prepared == job.agent.has_value(), last.commit == job.commit, is_its_kind);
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
  const auto claim = [&](const std::string& slot, Purpose purpose) {
    auto lock = try_to_lock(Slot{slot}.lock());
    if (!lock) return;
    claims.push_back({slot, std::move(lock), purpose});
    last_uses_[slot] = {outlook.commit, purpose == Purpose::agent, Readiness::preparing};
  };
  const auto is_prepared = [&](const std::string& slot) { return last_uses_[slot].readiness == Readiness::prepared; };
  const auto awaits_a_gate = [&](const std::string& slot) {
    return last_uses_[slot].readiness != Readiness::used && !last_uses_[slot].was_an_agents;
  };
  const auto unprepared = outlook.spare_worktrees - std::ranges::count_if(free_, is_prepared);
  const auto lacking = std::min<std::ptrdiff_t>(unprepared, most);
  // The agents' come first.
  const auto next_purpose = [&] {
    const bool is_last = std::ssize(claims) + 1 == unprepared;
    return is_last && outlook.spare_for_a_gate && std::ranges::none_of(free_, awaits_a_gate) ? Purpose::gate
                                                                                             : Purpose::agent;
  };
  for (const auto& slot : free_) {
    if (std::ssize(claims) < lacking && !is_prepared(slot)) claim(slot, next_purpose());
  }
  auto affordable = room();
  for (; affordable > 0 && std::ssize(claims) < lacking && std::ssize(free_) < outlook.spare_worktrees; --affordable) {
    const auto purpose = next_purpose();
    claim(free_.emplace_back(make_one()), purpose);
  }
  if (affordable > 0 && outlook.fresh_worktree && kept_fresh_.empty()) {
    claim(kept_fresh_ = make_one(), Purpose::integration);
    write_file(Slot{kept_fresh_}.kept_fresh(), "");
  }
  return claims;
}

void Slots::note_prepared(const std::string& slot) {
  // Unless a job has been given it meanwhile.
  if (auto& use = last_uses_[slot]; use.readiness == Readiness::preparing) use.readiness = Readiness::prepared;
}

std::int64_t Slots::room() const {
  const auto size = parse_integer(read_file_if_any(Slot{folder_ / "1"}.checkout_size()).value_or(""));
  // Before the first checkout, only those are wanted that the first jobs would make anyway.
  if (!size) return std::numeric_limits<std::int64_t>::max();
  return (static_cast<std::int64_t>(fs::space(folder_).available) - bytes_left_for_builds) / (*size + 1) - 2;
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
    const auto attempt = unsaved_attempt(slot);
    if (attempt.empty()) continue;
    fs::rename(slot.tree(), attempt / attempt_file::worktree);
    fs::remove(slot.occupant());
  }
  remove_in_bulk(slots);
}

}  // namespace afk
