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
};

}  // namespace

Combination combine(const Repository& repository, const Variables& caller, const std::vector<Part>& parts,
                    const std::string& ref) {
  Merger merger(repository, caller);
  std::vector<Strings> conflicts;
  conflicts.reserve(parts.size());
  for (const auto& part : parts) conflicts.push_back(merger.merge(part));

  auto combination = merger.finish(ref);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    // A later part that builds on a conflicting one may have brought it in after all.
    if (conflicts[i].empty() || merger.holds(parts[i].commit)) {
      combination.coverage.included.push_back(parts[i].id);
    } else {
      combination.coverage.excluded.push_back(
          {parts[i].id, cat("conflicts with the work merged before it, in ", list_some(conflicts[i], 5))});
    }
  }
  return combination;
}

}  // namespace afk
