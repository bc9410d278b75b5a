#include "git/combine.hpp"

#include <ranges>

#include "git/batch.hpp"
#include "git/git.hpp"
#include "git/merge.hpp"
#include "git/vault.hpp"

namespace afk {
namespace {

// Reading that many takes about as long as one question to git.
constexpr std::size_t commits_read_for_a_part = 50;

/// It knows what the result holds by reading each part's history. Where that is long, it asks git instead.
class Merger {
 public:
  Merger(const Repository& repository, const Variables& caller, std::size_t parts)
      : repository_(repository),
        vault_(repository.vault),
        git_(Git::in_vault(repository.vault, caller)),
        batch_(repository, caller),
        bases_(vault_.bases()),
        held_(bases_),
        head_(repository.base),
        reads_left_(commits_read_for_a_part * parts) {}

  /// The parts that no later one is seen to hold.
  [[nodiscard]] std::vector<Part> outermost(const std::vector<Part>& parts) const {
    std::set<std::string> seen;
    std::vector<Part> found;
    for (const auto& part : std::views::reverse(parts)) {
      if (seen.contains(part.commit)) continue;
      found.push_back(part);
      vault_.walk(part.commit, [&](const std::string& commit) {
        return seen.insert(commit).second && !bases_.contains(commit) && seen.size() < reads_left_;
      });
    }
    std::ranges::reverse(found);
    return found;
  }

  /// Returns the files that conflict; when there are any, nothing was merged.
  Strings merge(const Part& part) {
    // A pull request's head may have been an earlier session's base, and still be new to this one.
    if (bases_.contains(part.commit)) {
      batch_.save();
      if (!git_.descends_from(head_, part.commit)) held_.erase(part.commit);
    }
    Strings fresh;
    Strings met;
    vault_.walk(part.commit, [&](const std::string& commit) {
      const bool is_held = held_.contains(commit);
      (is_held ? met : fresh).push_back(commit);
      return !is_held && fresh.size() < reads_left_;
    });
    reads_left_ -= std::min(reads_left_, fresh.size());
    if (fresh.empty()) return {};
    if (reads_left_ == 0) return merge_unread(part);
    knows_all_ancestors_ = knows_all_ancestors_ && !met.empty();
    for (const auto& commit : met)
      knows_all_ancestors_ = knows_all_ancestors_ && (commit == repository_.base || !bases_.contains(commit));
    if (std::ranges::contains(met, head_)) {
      head_ = part.commit;
    } else if (auto quick = met.size() == 1 && knows_all_ancestors_
                                ? batch_.merge_apart(met[0], {head_, part.commit}, message_for(part))
                                : std::nullopt) {
      head_ = std::move(*quick);
    } else if (auto conflicts = merge_by_git(part); !conflicts.empty()) {
      return conflicts;
    }
    held_.insert(head_);
    held_.insert_range(fresh);
    return {};
  }

  /// Only after finish, which saves what git must see.
  [[nodiscard]] bool holds(const std::string& commit) const {
    return held_.contains(commit) || (reads_left_ == 0 && git_.descends_from(head_, commit));
  }

  /// For a part that merge has just refused.
  Conflict conflict_with(const Part& part, Strings files) {
    const Strings sides{head_, part.commit};
    return {part.id, std::move(files), sides,
            vault_.commit(conflicted_tree_, sides, "Merge with conflicts\n", repository_.config)};
  }

  Combination finish(const std::string& ref) {
    batch_.save();
    vault_.set_ref(ref, head_);
    return {head_, vault_.tree_of(head_)};
  }

 private:
  static std::string message_for(const Part& part) { return cat("Merge task ", one_line(part.id), '\n'); }

  Strings merge_unread(const Part& part) {
    batch_.save();
    const auto shared = git_.ask({"merge-base", head_, part.commit});
    if (shared != head_ && shared != part.commit) return merge_by_git(part);
    if (shared == head_) head_ = part.commit;
    return {};
  }

  Strings merge_by_git(const Part& part) {
    batch_.save();
    auto merged = merge_commits(git_, head_, part.commit);
    conflicted_tree_ = merged.tree;
    if (merged.conflicts.empty())
      head_ = vault_.commit(merged.tree, {head_, part.commit}, message_for(part), repository_.config);
    return std::move(merged.conflicts);
  }

  const Repository& repository_;
  Vault vault_;
  Git git_;
  MergeBatch batch_;
  std::set<std::string> bases_;
  /// The bases of earlier sessions count as held: work is only carried over from those that this one descends from.
  std::set<std::string> held_;
  std::string head_;
  std::size_t reads_left_;
  std::string conflicted_tree_;
  /// Every part so far stands on this base alone. Otherwise only git can find a merge base.
  bool knows_all_ancestors_ = true;
};

/// Tries the refused parts once more, and says which are in.
Combination conclude(Merger& merger, const std::vector<Part>& parts, std::vector<const Part*> refused,
                     const std::string& ref) {
  // A later part may have brought one of them in after all, or have settled what it conflicted with.
  std::optional<Conflict> conflict;
  for (auto part = refused.begin(); part != refused.end() && !conflict;) {
    if (auto files = merger.merge(**part); !files.empty() && !(*part)->id.empty()) {
      conflict = merger.conflict_with(**part, std::move(files));
    } else {
      part = refused.erase(part);
    }
  }
  auto combination = merger.finish(ref);
  combination.conflict = std::move(conflict);
  for (const auto& part : parts) {
    if (!part.id.empty() && (!std::ranges::contains(refused, &part) || merger.holds(part.commit)))
      combination.included.push_back(part.id);
  }
  return combination;
}

Combination merge_in_order(Merger& merger, const std::vector<Part>& parts, const std::string& ref) {
  std::vector<const Part*> refused;
  for (const auto& part : parts) {
    if (!merger.merge(part).empty()) refused.push_back(&part);
  }
  return conclude(merger, parts, std::move(refused), ref);
}

}  // namespace

Combination combine(const Repository& repository, const Variables& caller, const std::vector<Part>& parts,
                    const std::string& ref) {
  Merger merger(repository, caller, parts.size());
  const auto outermost = merger.outermost(parts);
  if (outermost.size() == parts.size()) return merge_in_order(merger, parts, ref);
  // To merge a part that a later one holds would cross that one's own merges, and git would go through all such
  // crossings for every further part. Only a conflict makes the order count.
  if (std::ranges::all_of(outermost, [&](const Part& part) { return merger.merge(part).empty(); }))
    return conclude(merger, parts, {}, ref);
  Merger fresh(repository, caller, parts.size());
  return merge_in_order(fresh, parts, ref);
}

}  // namespace afk
