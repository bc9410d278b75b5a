#include "app/opening/carry_over.hpp"

#include <set>

#include "git/export.hpp"
#include "git/vault.hpp"

namespace afk {
namespace {

class History {
 public:
  History(const Git& checkout, std::string base) : checkout_(checkout), base_(std::move(base)) {}

  /// The commits that the base has gained since an older one. Nothing when it does not descend from that.
  const std::optional<std::set<std::string>>& since(const std::string& older) {
    const auto [known, is_new] = gains_.try_emplace(older);
    if (is_new && older == base_) {
      known->second.emplace();
    } else if (is_new && checkout_.ask({"merge-base", "--is-ancestor", older, base_})) {
      const auto commits = split(checkout_.run({"rev-list", base_, '^' + older}), "\n");
      known->second.emplace(commits.begin(), commits.end());
    }
    return known->second;
  }

  bool still_has(const Branch& branch) {
    const auto folder = branch.name.substr(0, branch.name.find('/') + 1);
    if (!branches_.contains(folder)) branches_[folder] = branches_under(checkout_, folder);
    return value_of(branches_[folder], branch.name) == branch.exported;
  }

 private:
  const Git& checkout_;
  std::string base_;
  std::map<std::string, std::optional<std::set<std::string>>> gains_;
  std::map<std::string, Variables> branches_;
};

}  // namespace

std::map<std::string, Precedent> carry_over(Store& store, const Git& checkout, Charter& charter,
                                            const std::vector<Task>& tasks) {
  std::map<std::string, Precedent> usable;
  if (!fs::exists(charter.repository.vault)) return usable;
  const Vault vault(charter.repository.vault);
  History history(checkout, charter.repository.base);
  Strings stranded;
  for (const auto& task : tasks) {
    if (task.spec.done) continue;
    auto earlier = store.precedents(charter.project, task.fingerprint);
    std::ranges::stable_partition(earlier, [](const Precedent& old) { return is_delivered(old.progress.state); });
    const bool was_delivered = !earlier.empty() && is_delivered(earlier.front().progress.state);
    const auto found = std::ranges::find_if(earlier, [&](const Precedent& old) {
      const auto& gained = history.since(old.session_base);
      // The vault may have let go of work that the base now has.
      return gained && (old.progress.merged || gained->contains(old.progress.work.commit) ||
                        vault.has_commit(old.progress.work.commit));
    });
    if (was_delivered && (found == earlier.end() || !is_delivered(found->progress.state)))
      stranded.push_back(task.spec.id);
    if (found == earlier.end()) continue;

    auto& old = found->progress;
    // What failed starts over: its attempts were used up on that very work.
    if (old.state == TaskState::failed) {
      old.work = {};
      old.findings.clear();
    }
    old.merged = old.merged || old.work.commit == found->session_base ||
                 history.since(found->session_base)->contains(old.work.commit);
    if (old.branch().exported != old.work.commit || !history.still_has(old.branch())) old.branches.front() = {};
    usable.emplace(task.fingerprint, std::move(*found));
  }
  if (!stranded.empty()) {
    charter.notices.push_back(cat(
        "Delivered before, but from a base that this one does not descend from, so run again: ", list_some(stranded),
        '.'));
  }
  return usable;
}

}  // namespace afk
