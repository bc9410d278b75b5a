#include "git/combine.hpp"

#include "git/batch.hpp"
#include "git/git.hpp"
#include "git/merge.hpp"
#include "git/vault.hpp"

namespace afk {
namespace {

class Merger {
 public:
  Merger(const Repository& repository, const Variables& caller)
      : repository_(repository),
        vault_(repository.vault),
        git_(Git::in_vault(repository.vault, caller)),
        batch_(repository, caller),
        bases_(vault_.bases()),
        held_(bases_),
        head_(repository.base) {}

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
      (holds(commit) ? met : fresh).push_back(commit);
      return !holds(commit);
    });
    if (fresh.empty()) return {};
    knows_all_ancestors_ = knows_all_ancestors_ && !met.empty();
    for (const auto& commit : met)
      knows_all_ancestors_ = knows_all_ancestors_ && (commit == repository_.base || !bases_.contains(commit));
    const auto message = cat("Merge task ", one_line(part.id), '\n');
    const Strings sides{head_, part.commit};
    if (std::ranges::contains(met, head_)) {
      head_ = part.commit;
    } else if (auto quick = met.size() == 1 && knows_all_ancestors_ ? batch_.merge_apart(met[0], sides, message)
                                                                    : std::nullopt) {
      head_ = std::move(*quick);
    } else {
      batch_.save();
      auto merged = merge_commits(git_, head_, part.commit);
      conflicted_tree_ = merged.tree;
      if (!merged.conflicts.empty()) return std::move(merged.conflicts);
      head_ = vault_.commit(merged.tree, sides, message, repository_.config);
    }
    held_.insert(head_);
    held_.insert_range(fresh);
    return {};
  }

  /// The bases of earlier sessions count as held: work is only carried over from those that this one descends from.
  [[nodiscard]] bool holds(const std::string& commit) const { return held_.contains(commit); }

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
  const Repository& repository_;
  Vault vault_;
  Git git_;
  MergeBatch batch_;
  std::set<std::string> bases_;
  std::set<std::string> held_;
  std::string head_;
  std::string conflicted_tree_;
  /// Every part so far stands on this base alone. Otherwise only git can find a merge base.
  bool knows_all_ancestors_ = true;
};

}  // namespace

Combination combine(const Repository& repository, const Variables& caller, const std::vector<Part>& parts,
                    const std::string& ref) {
  Merger merger(repository, caller);
  std::vector<const Part*> refused;
  for (const auto& part : parts) {
    if (!merger.merge(part).empty()) refused.push_back(&part);
  }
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

}  // namespace afk
