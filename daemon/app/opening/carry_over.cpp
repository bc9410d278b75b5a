#include "app/opening/carry_over.hpp"

#include <set>

#include "git/export.hpp"
#include "git/vault.hpp"
#include "proof/file_kinds.hpp"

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
    // Only that session's, since a year of nights leaves thousands.
    const std::string folder(folder_of(branch.name));
    if (!branches_.contains(folder)) branches_[folder] = branches_under(checkout_, folder);
    return value_of(branches_[folder], branch.name) == branch.exported;
  }

 private:
  const Git& checkout_;
  std::string base_;
  std::map<std::string, std::optional<std::set<std::string>>> gains_;
  std::map<std::string, Variables> branches_;
};

const std::string& latest_commit(const Progress& old) {
  return old.saved_work && !old.has_change() ? old.saved_work->commit : old.work.commit;
}

/// Its attempts were used up on that very work and plan.
void start_afresh(Progress& old) {
  old.setbacks.clear();
  // Slices that have passed are not what failed.
  if (old.plan.slices_left() < old.plan.slices.size()) return;
  old.remarks.clear();
  old.work = {};
  old.saved_work.reset();
  old.findings.clear();
  old.plan = {.continuations = old.plan.continuations, .inherited_continuations = old.plan.inherited_continuations};
  old.carried = {};
  old.rounds = {};
  old.lasting_doubts.clear();
  old.unvalidated.clear();
}

/// A squash leaves no trace in git. False when its pull request was closed unmerged, so that its work is not wanted.
bool follow_its_pull_request(ForgeView& view, const std::string& base_branch, Progress& old) {
  if (old.publication.number == 0) return true;
  const auto& pull = view.pull(old.publication.number);
  if (pull.state == PullState::open) return true;
  const bool is_merged = pull.state == PullState::merged;
  old.merged = old.merged || (is_merged && view.has_reached(pull, old.publication.offered, base_branch));
  if (is_merged) old.state = is_delivered(old.state) ? old.state : TaskState::unchanged;
  if (old.merged) old.publication = {};
  return is_merged;
}

}  // namespace

std::map<std::string, Precedent> carry_over(TrackRecord& record, const Git& checkout, ForgeView* view, Charter& charter,
                                            const std::vector<Task>& tasks) {
  std::map<std::string, Precedent> usable;
  if (record.is_empty()) return usable;
  const Vault vault(charter.repository.vault);
  History history(checkout, charter.repository.base);
  Strings stranded;
  Strings lost;
  std::vector<std::pair<const Task*, Precedent>> chosen;
  std::vector<Number> numbers;
  for (const auto& task : tasks) {
    if (task.spec.done) continue;
    auto earlier = record.precedents_of(task);
    // A pull request is what its latest session left of it.
    std::set<Number> pulls;
    std::erase_if(earlier, [&](const Precedent& old) {
      return old.progress.publication.number != 0 && !pulls.insert(old.progress.publication.number).second;
    });
    std::ranges::stable_partition(earlier, [](const Precedent& old) { return is_delivered(old.progress.state); });
    const bool was_delivered = !earlier.empty() && is_delivered(earlier.front().progress.state);
    const auto found = std::ranges::find_if(earlier, [&](const Precedent& old) {
      const auto& gained = history.since(old.session_base);
      // The vault may have let go of work that the base now has.
      return gained && (old.progress.merged || gained->contains(old.progress.work.commit) ||
                        vault.has_commit(latest_commit(old.progress)));
    });
    if (found != earlier.begin() && history.since(earlier.front().session_base)) {
      lost.push_back(task.spec.id);
    } else if (was_delivered && (found == earlier.end() || !is_delivered(found->progress.state))) {
      stranded.push_back(task.spec.id);
    }
    if (found == earlier.end()) continue;
    numbers.push_back(found->progress.publication.number);
    chosen.emplace_back(&task, std::move(*found));
  }

  if (view != nullptr) view->look_up_pulls(std::move(numbers));
  Strings rejected;
  for (auto& [task, precedent] : chosen) {
    auto& old = precedent.progress;
    if (view != nullptr && !follow_its_pull_request(*view, charter.repository.base_branch, old)) {
      rejected.push_back(task->spec.id);
      continue;
    }
    // Starting over would push other work to a pull request that people have reviewed.
    if (old.state == TaskState::failed && old.publication.number != 0) old.state = TaskState::unfinished;
    if (old.state == TaskState::failed) start_afresh(old);
    for (auto& slice : old.plan.slices) {
      if (slice.saved_work && !vault.has_commit(slice.saved_work->commit)) slice.saved_work.reset();
    }
    old.merged = old.merged || old.work.commit == precedent.session_base ||
                 history.since(precedent.session_base)->contains(old.work.commit);
    if (old.branch().exported != old.work.commit || !history.still_has(old.branch())) old.branches.front() = {};
    usable.emplace(task->fingerprint, std::move(precedent));
  }
  const auto point_out = [&](std::string_view why, const Strings& ids) {
    if (!ids.empty()) charter.notices.push_back(cat(why, ", so run again: ", list_some(ids), '.'));
  };
  point_out("Delivered before, but from a base that this one does not descend from", stranded);
  point_out("On record, but their commits are lost", lost);
  point_out("Their pull requests were closed unmerged", rejected);
  return usable;
}

}  // namespace afk
