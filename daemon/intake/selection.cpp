#include "intake/selection.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "common/error.hpp"
#include "intake/blockers.hpp"
#include "intake/source_text.hpp"
#include "model/graph.hpp"

namespace afk {
namespace {

std::vector<bool> chosen_by(const Strings& only, const std::vector<Task>& tasks) {
  std::vector<Draft> drafts;
  Strings ids;
  for (const auto& task : tasks) {
    drafts.push_back({.spec = {.id = task.spec.id, .title = task.spec.title}});
    ids.push_back(task.spec.id);
  }
  const TaskIndex index(drafts);
  std::vector<bool> chosen(tasks.size());
  for (const auto& value : only) {
    const auto names = index.find(value) ? Strings{value} : split(value, ", \t\n");
    if (names.empty()) refuse("--only is empty. Give ids, comma-separated. Known ids: ", list_some(ids), '.');
    for (const auto& name : names) {
      const auto named = read_blockers({name, "--only"}, index);
      if (named.tasks.empty() || !named.unknown.empty()) {
        refuse("--only: ", in_quotes(name), " is not in the list, or is left out of it. Known ids: ", list_some(ids),
               '.');
      }
      for (const auto at : named.tasks) chosen[at] = true;
    }
  }
  return chosen;
}

class Selection {
 public:
  Selection(std::vector<bool> chosen, const std::map<std::string, Precedent>& precedents, std::vector<Task>& tasks)
      : tasks_(tasks), graph_(tasks), precedents_(precedents), chosen_(std::move(chosen)), under_(chosen_) {
    for (const auto at : std::views::reverse(graph_.order)) {
      if (!under_[at]) continue;
      for (const auto blocker : graph_.blockers[at]) under_[blocker] = true;
    }
  }

  void apply(Strings& notices) {
    refuse_missing_blockers();
    // For a task that goes, the kept ones that stand in for it.
    std::vector<std::set<std::size_t>> nearest(tasks_.size());
    for (const auto at : graph_.order) {
      if (!under_[at]) continue;
      for (const auto blocker : graph_.blockers[at]) {
        if (is_kept(blocker)) nearest[at].insert(blocker);
        if (!is_kept(blocker)) nearest[at].insert(nearest[blocker].begin(), nearest[blocker].end());
      }
      tasks_[at].spec.blocked_by.clear();
      if (!is_kept(at)) continue;
      for (const auto blocker : nearest[at]) tasks_[at].spec.blocked_by.push_back(tasks_[blocker].spec.id);
    }
    std::vector<Task> kept;
    Strings left_out;
    Strings passed_over;
    for (std::size_t at = 0; at < tasks_.size(); ++at) {
      if (is_kept(at)) {
        kept.push_back(std::move(tasks_[at]));
      } else if (!tasks_[at].spec.done) {
        (under_[at] ? passed_over : left_out).push_back(tasks_[at].spec.id);
      }
    }
    tasks_ = std::move(kept);
    if (!left_out.empty()) notices.push_back(cat("Left out by --only: ", list_some(left_out), '.'));
    if (!passed_over.empty()) {
      notices.push_back(
          cat("Left out by --only, though earlier in the list, so the chosen tasks start without their "
              "work: ",
              list_some(passed_over), '.'));
    }
  }

 private:
  [[nodiscard]] bool is_finished(std::size_t at) const {
    const auto found = precedents_.find(tasks_[at].fingerprint);
    return tasks_[at].spec.done || (found != precedents_.end() && is_delivered(found->second.progress.state));
  }
  [[nodiscard]] bool is_kept(std::size_t at) const { return chosen_[at] || (under_[at] && is_finished(at)); }

  /// Names all that is missing, so that one more try is enough.
  void refuse_missing_blockers() const {
    auto needed = chosen_;
    Strings missing;
    std::string first;
    for (const auto at : std::views::reverse(graph_.order)) {
      if (!needed[at] || is_finished(at)) continue;
      const auto& spec = tasks_[at].spec;
      if (!chosen_[at]) missing.push_back(spec.id);
      const std::set<std::string> follows(std::from_range, spec.follows);
      for (const auto blocker : graph_.blockers[at]) {
        const auto& id = tasks_[blocker].spec.id;
        if (follows.contains(id) || is_finished(blocker) || needed[blocker]) continue;
        needed[blocker] = true;
        if (first.empty()) first = cat(spec.id, " is blocked by ", id);
      }
    }
    if (missing.empty()) return;
    std::ranges::reverse(missing);
    refuse("--only: ", first, ", which is neither chosen nor finished. Add ", list_some(missing, 30), '.');
  }

  std::vector<Task>& tasks_;
  Graph graph_;
  const std::map<std::string, Precedent>& precedents_;
  std::vector<bool> chosen_;
  /// The chosen, and all that they wait for.
  std::vector<bool> under_;
};

}  // namespace

void keep_chosen_tasks(const Strings& only, const std::map<std::string, Precedent>& precedents,
                       std::vector<Task>& tasks, Strings& notices) {
  if (!only.empty()) Selection(chosen_by(only, tasks), precedents, tasks).apply(notices);
}

}  // namespace afk
