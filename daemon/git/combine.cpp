#include "git/combine.hpp"

#include "git/git.hpp"
#include "git/vault.hpp"

namespace afk {
namespace {

class Merger {
 public:
  Merger(const Repository& repository, const Variables& caller)
      : repository_(repository),
        vault_(repository.vault),
        git_(Git::in_vault(repository.vault, caller)),
        held_(vault_.bases()),
        head_(repository.base) {}

  /// Returns the files that conflict; when there are any, nothing was merged.
  Strings merge(const Part& part) {
    Strings fresh;
    bool builds_on_head = false;
    vault_.walk(part.commit, [&](const std::string& commit) {
      builds_on_head = builds_on_head || commit == head_;
      if (!holds(commit)) fresh.push_back(commit);
      return !holds(commit);
    });
    if (fresh.empty()) return {};
    if (builds_on_head) {
      head_ = part.commit;
    } else {
      const auto output =
          git_.attempt({"merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", head_, part.commit});
      auto records = split(output.out, std::string_view("\0", 1));
      if (output.status > 1 || records.empty()) fail("cannot merge ", part.id, ": ", one_line(output.err, 400));
      conflicted_tree_ = records[0];
      if (output.status == 1)
        return records.size() > 1 ? Strings(records.begin() + 1, records.end()) : Strings{"a renamed folder"};
      head_ = vault_.commit(records[0], {head_, part.commit}, cat("Merge task ", one_line(part.id), '\n'),
                            repository_.config);
      held_.insert(head_);
    }
    held_.insert(fresh.begin(), fresh.end());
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
    vault_.set_ref(ref, head_);
    return {head_, vault_.tree_of(head_)};
  }

 private:
  const Repository& repository_;
  Vault vault_;
  Git git_;
  std::set<std::string> held_;
  std::string head_;
  std::string conflicted_tree_;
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
    if (!part.id.empty() && (std::ranges::count(refused, &part) == 0 || merger.holds(part.commit)))
      combination.included.push_back(part.id);
  }
  return combination;
}

}  // namespace afk
